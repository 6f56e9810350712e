// `tuned` for few points with many coordinates: one launch, whose blocks store a square on both sides of the diagonal.
#include "../common/square_gram.cuh"

template <int D>
__global__ void __launch_bounds__(32 * SQUARE_WARPS, 4)
    blocked(float* __restrict__ distances, const float* __restrict__ points, int n, float nearness) {
    const int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE;
    if (left < top) return;
    const auto& squares = measure_square(Corner<D>{points, nullptr, n, top, left}, nearness);
    each_of_square([&](int i, int j) {
        if (top + i < n && left + j < n) distances[size_t(top + i) * n + left + j] = fast_sqrt(squares[i][j]);
        if (left > top && left + i < n) distances[size_t(left + i) * n + top + j] = fast_sqrt(squares[j][i]);
    });
}

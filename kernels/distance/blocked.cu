// `tuned` in one launch, whose blocks store a square on both sides of the diagonal.
#include "../common/square_gram.cuh"

// Stores the square, or its mirror image, COUNT cells at a time.
template <int COUNT, bool MIRROR, class Square>
__device__ void store_square(float* distances, const Square& square) {
    const int top = MIRROR ? square.left : square.top, left = MIRROR ? square.top : square.left, n = square.n;
    // One warp stores a whole row, so that the two parts of a sector that it splits are written together.
    constexpr int LANES = COUNT == 1 ? 32 : Square::SIDE / COUNT, APART = Square::THREADS / LANES;
    const int thread = threadIdx.y * 32 + threadIdx.x, row = thread / LANES, column = thread % LANES * COUNT;
    float* target = distances + size_t(top + row) * n + left + column;
#pragma unroll
    for (int down = 0; down < Square::SIDE; down += APART, target += APART * n) {
        const auto root = [&](int across) {
            const int i = row + down, j = column + across;
            return fast_sqrt(MIRROR ? square.cell(j, i) : square.cell(i, j));
        };
        const auto is_inside = [&](int across) { return down < n - top - row && across < n - left - column; };
        if constexpr (COUNT == 1) {
            for (int across = 0; across < Square::SIDE; across += LANES) {
                if (const float cell = root(across); is_inside(across)) target[across] = cell;
            }
        } else if (const float4 run = {root(0), root(1), root(2), root(3)}; is_inside(0)) {
            __stcs(reinterpret_cast<float4*>(target), run);
        }
    }
}

// COUNT is 1 or 4, and divides n. With few coordinates the stores matter most, and more blocks keep them flowing.
template <class Square, int COUNT>
__global__ void __launch_bounds__(Square::THREADS, Square::GRAM ? 512 / Square::THREADS : 8)
    blocked(float* __restrict__ distances, const float* __restrict__ points, int n) {
    __shared__ typename Square::Memory memory;
    const Square square(memory, points, nullptr, n);
    measure_square(square);
    store_square<COUNT, false>(distances, square);
    if (square.left > square.top) store_square<COUNT, true>(distances, square);
}

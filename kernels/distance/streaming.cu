// `tuned` for few coordinates, where only the stores matter. A thread keeps four columns' points in registers.
#include "points.cuh"
#include "quads.cuh"

// A block takes ROWS rows.
template <class Points, int ROWS>
__global__ void streaming(Value<Points>* __restrict__ distances, Points points) {
    constexpr int D = Points::dims;
    const int n = points.n, top = first_row(ROWS);
    const int left = first_column(distances, n, top, blockIdx.x * blockDim.x + threadIdx.x);
    if (left >= n) return;
    points.assume_aligned();

    float columns[4][D];
#pragma unroll
    for (int cell = 0; cell < 4; ++cell) {
        for (int axis = 0; axis < D; ++axis) columns[cell][axis] = points.at(min(max(left + cell, 0), n - 1), axis);
    }

#pragma unroll 4
    for (int step = 0; step < ROWS; ++step) {
        const int row = top + 8 * step;
        float squares[4] = {};
        for (int axis = 0; axis < D; ++axis) {
            const float own = points.at(min(row, n - 1), axis);
            for (int cell = 0; cell < 4; ++cell)
                squares[cell] += (own - columns[cell][axis]) * (own - columns[cell][axis]);
        }
        store_roots(distances, n, row, left, squares);
    }
}

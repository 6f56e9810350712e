// `tuned` for few coordinates, where only the stores matter. The matrix is written as one flat array in whole 32-byte
// sectors, whatever n is: a thread keeps four columns' points in registers and visits every eighth row, since those
// rows share an alignment.
#include "../common/math.cuh"
#include "points.cuh"

template <class Value>
struct alignas(16) Quad {
    Value cells[4];
};

// A block takes ROWS rows: blockIdx.y names a band of 8 x ROWS rows, and which of each eight.
template <class Points, int ROWS>
__global__ void streaming(Value<Points>* __restrict__ distances, Points points) {
    constexpr int D = Points::dims;
    const int n = points.n, top = blockIdx.y / 8 * 8 * ROWS + blockIdx.y % 8;
    const int misalignment = (size_t(distances) / 4 + size_t(top) * n) % 8;
    const int left = 4 * (blockIdx.x * blockDim.x + threadIdx.x) - misalignment;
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
        Quad<Value<Points>> quad;
        for (int cell = 0; cell < 4; ++cell) quad.cells[cell] = fast_sqrt(squares[cell]);

        Value<Points>* target = distances + size_t(row) * n + left;
        if (row < n && left >= 0 && left + 4 <= n) {
            __stcs(reinterpret_cast<int4*>(target), reinterpret_cast<const int4&>(quad));
        } else if (row < n) {
            for (int cell = 0; cell < 4; ++cell) {
                if (left + cell >= 0 && left + cell < n) target[cell] = quad.cells[cell];
            }
        }
    }
}

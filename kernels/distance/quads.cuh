// Writes the matrix as one flat array in whole 32-byte sectors, whatever n is: a thread stores four columns of rows
// that are a multiple of eight apart, since those rows share an alignment.
#pragma once
#include "../common/math.cuh"

template <class Value>
struct alignas(16) Quad {
    Value cells[4];
};

// The first of a block's rows: blockIdx.y names a band of 8 x `rows` rows, and which of each eight.
__device__ inline int first_row(int rows) { return blockIdx.y / 8 * 8 * rows + blockIdx.y % 8; }

// The first column of a row's `quad`. It is negative where the row starts inside a sector.
__device__ inline int first_column(const void* distances, int n, int row, int quad) {
    return 4 * quad - int((size_t(distances) / 4 + size_t(row) * n) % 8);
}

// Stores the roots of those `squares` that lie inside the matrix.
template <class Value>
__device__ void store_roots(Value* distances, int n, int row, int left, const float* squares) {
    Quad<Value> quad;
    for (int cell = 0; cell < 4; ++cell) quad.cells[cell] = fast_sqrt(squares[cell]);

    Value* target = distances + size_t(row) * n + left;
    if (row < n && left >= 0 && left + 4 <= n) {
        __stcs(reinterpret_cast<int4*>(target), reinterpret_cast<const int4&>(quad));
    } else if (row < n) {
        for (int cell = 0; cell < 4; ++cell) {
            if (left + cell >= 0 && left + cell < n) target[cell] = quad.cells[cell];
        }
    }
}

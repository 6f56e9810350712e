// A thread a row: n threads in place of n x n, still writing a row apart.
#include "points.cuh"

template <class Points>
__global__ void per_row(Value<Points>* distances, Points points) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= points.n) return;
    for (int column = 0; column < points.n; ++column) {
        distances[size_t(row) * points.n + column] = sqrtf(squared_distance(points, row, column));
    }
}

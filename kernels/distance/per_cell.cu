// A thread a cell. Neighbouring threads write a row apart, so each store touches a memory sector of its own.
// `Root` is the precision of the square root: `double_sqrt` is this kernel with double.
#include "points.cuh"

template <class Points, class Root>
__global__ void per_cell(Value<Points>* distances, Points points) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    const int column = blockIdx.y;
    if (row < points.n) {
        distances[size_t(row) * points.n + column] = sqrt(Root(squared_distance(points, row, column)));
    }
}

// FAULTY: a block's shared array is indexed by the grid-wide thread index. That is right while the whole grid has
// no more threads than the array has entries. Past that the launch faults, and a host that does not check sees zeros.
#include "points.cuh"

template <class Points>
__global__ void shared_overflow(Value<Points>* distances, Points points) {
    __shared__ Value<Points> squares[1024];
    const size_t cell = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    const bool inside = cell < size_t(points.n) * points.n;
    if (inside) squares[cell] = squared_distance(points, cell / points.n, cell % points.n);
    __syncthreads();
    if (inside) distances[cell] = sqrtf(squares[cell]);
}

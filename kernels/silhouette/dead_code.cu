// FAULTY: computes every distance and uses none, so the compiler removes the whole body.
#include "totals.cuh"

template <int D>
__global__ void dead_code(float* scores, Problem<D> problem) {
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    if (point >= problem.n) return;
    for (int other = 0; other < problem.n; ++other) {
        [[maybe_unused]] const float distance = promoted_distance(problem, point, other);
    }
}

// FAULTY: `dead_code` with each distance added into a per-thread array, and still nothing stored. The compiler
// keeps writes to an array that it cannot index, so this does all of the work for no result.
#include "totals.cuh"

template <int D>
__global__ void __launch_bounds__(1024, 1) never_stored(float* scores, Problem<D> problem) {
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    if (point >= problem.n) return;
    Total totals[MAX_CLUSTERS];
    for (int cluster = 0; cluster < problem.k; ++cluster) totals[cluster] = {};
    for (int other = 0; other < problem.n; ++other) {
        totals[problem.labels[other]].add(promoted_distance(problem, point, other));
    }
}

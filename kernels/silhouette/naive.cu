// `never_stored` made right: the totals become a score, and the score is stored.
#include "totals.cuh"

template <int D>
__global__ void __launch_bounds__(1024, 1) naive(float* scores, Problem<D> problem, const int* starts) {
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    if (point >= problem.n) return;
    Total totals[MAX_CLUSTERS];
    for (int cluster = 0; cluster < problem.k; ++cluster) totals[cluster] = {};
    for (int other = 0; other < problem.n; ++other) {
        totals[problem.labels[other]].add(promoted_distance(problem, point, other));
    }
    scores[point] = score_of(totals, starts, problem.k, problem.labels[point]);
}

// `naive` with the distance in f32: a product in place of pow, and sqrtf.
#include "../common/tile.cuh"
#include "totals.cuh"

template <int D>
__global__ void __launch_bounds__(1024, 1) single_precision(float* scores, Problem<D> problem, const int* starts) {
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    if (point >= problem.n) return;
    Point<float, D> own, next;
    own.load(problem, point);
    Total totals[MAX_CLUSTERS];
    for (int cluster = 0; cluster < problem.k; ++cluster) totals[cluster] = {};
    for (int other = 0; other < problem.n; ++other) {
        next.load(problem, other);
        totals[problem.labels[other]].add(own.distance_to(next));
    }
    scores[point] = score_of(totals, starts, problem.k, problem.labels[point]);
}

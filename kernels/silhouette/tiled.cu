// `single_precision` with the other points and their labels staged through shared memory, once for the whole block.
#include "../common/tile.cuh"
#include "totals.cuh"

template <int D, int BLOCK>
__global__ void __launch_bounds__(BLOCK, 1) tiled(float* scores, Problem<D> problem, const int* starts) {
    constexpr int TILE = TILE_POINTS<D, BLOCK>;
    __shared__ Point<float, D> tile[TILE];
    __shared__ int labels[TILE];
    const int point = blockIdx.x * BLOCK + threadIdx.x;
    Point<float, D> own;
    own.load(problem, min(point, problem.n - 1));
    Total totals[MAX_CLUSTERS];
    for (int cluster = 0; cluster < problem.k; ++cluster) totals[cluster] = {};

    for (int first = 0; first < problem.n; first += TILE) {
        const int count = min(TILE, problem.n - first);
        if (threadIdx.x < count) {
            tile[threadIdx.x].load(problem, first + threadIdx.x);
            labels[threadIdx.x] = problem.labels[first + threadIdx.x];
        }
        __syncthreads();
        for (int other = 0; other < count; ++other) totals[labels[other]].add(own.distance_to(tile[other]));
        __syncthreads();
    }
    if (point < problem.n) scores[point] = score_of(totals, starts, problem.k, problem.labels[point]);
}

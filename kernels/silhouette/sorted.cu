// `tiled` over points grouped by label. One cluster's total is needed at a time, so it stays in registers: no local
// memory, and no limit on k.
#include "../common/tile.cuh"
#include "problem.cuh"

template <int D, int BLOCK>
__global__ void __launch_bounds__(BLOCK, 1)
    sorted(float* scores, Problem<D> problem, const int* order, const int* starts) {
    constexpr int TILE = TILE_POINTS<D, BLOCK>;
    __shared__ Point<float, D> tile[TILE];
    const int point = blockIdx.x * BLOCK + threadIdx.x, clamped = min(point, problem.n - 1);
    Point<float, D> own;
    own.load(problem, clamped);

    Score<float> score;
    for (int cluster = 0; cluster < problem.k; ++cluster) {
        const int start = starts[cluster], end = starts[cluster + 1];
        Total total = {};
        for (int first = start; first < end; first += TILE) {
            const int count = min(TILE, end - first);
            if (threadIdx.x < count) tile[threadIdx.x].load(problem, order[first + threadIdx.x]);
            __syncthreads();
            for (int other = 0; other < count; ++other) total.add(own.distance_to(tile[other]));
            __syncthreads();
        }
        score.add_cluster(total.sum, end - start, cluster == problem.labels[clamped]);
    }
    if (point < problem.n) scores[point] = score.value();
}

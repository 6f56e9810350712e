// FAULTY: `tiled` with two slips. The tile is filled by the grid-wide index, so every block but the first measures
// against the wrong points, and no barrier keeps a fast warp from refilling the tile under a slow one.
#include "../common/tile.cuh"
#include "points.cuh"

template <class Points, int BLOCK>
__global__ void __launch_bounds__(BLOCK, 1) tile_wrong_index(Value<Points>* distances, Points points) {
    constexpr int TILE = TILE_POINTS<Points::dims, BLOCK>;
    __shared__ Point<Value<Points>, Points::dims> tile[TILE];
    const int column = blockIdx.x * BLOCK + threadIdx.x;
    Point<Value<Points>, Points::dims> own;
    own.load(points, min(column, points.n - 1));

    for (int top = 0; top < points.n; top += TILE) {
        if (threadIdx.x < TILE) tile[threadIdx.x].load(points, (top + column) % points.n);
        __syncthreads();
        for (int row = 0; row < min(TILE, points.n - top) && column < points.n; ++row) {
            distances[size_t(top + row) * points.n + column] = own.distance_to(tile[row]);
        }
    }
}

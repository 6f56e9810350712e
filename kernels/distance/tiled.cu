// A thread a column, so that a warp's stores are neighbours. The rows' points pass through shared memory.
// `pitched` is this kernel with rows padded to 32 words, so that every warp's store starts a cache line.
#include "../common/tile.cuh"
#include "points.cuh"

template <class Points, int BLOCK>
__global__ void __launch_bounds__(BLOCK, 1) tiled(Value<Points>* distances, Points points, int pitch) {
    constexpr int TILE = TILE_POINTS<Points::dims, BLOCK>;
    __shared__ Point<Value<Points>, Points::dims> tile[TILE];
    const int column = blockIdx.x * BLOCK + threadIdx.x;
    Point<Value<Points>, Points::dims> own;
    own.load(points, min(column, points.n - 1));

    for (int top = 0; top < points.n; top += TILE) {
        const int rows = min(TILE, points.n - top);
        if (threadIdx.x < rows) tile[threadIdx.x].load(points, top + threadIdx.x);
        __syncthreads();
        for (int row = 0; row < rows && column < points.n; ++row) {
            distances[size_t(top + row) * pitch + column] = own.distance_to(tile[row]);
        }
        __syncthreads();
    }
}

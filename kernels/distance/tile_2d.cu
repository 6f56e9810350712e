// A thread a cell again, with 16 coordinates of 16 rows' and 16 columns' points staged at a time. The columns'
// points are stored transposed, which makes a warp's stores collide in a few banks unless PADDING is 1.
#include "points.cuh"

template <class Points, int PADDING>
__global__ void tile_2d(Value<Points>* distances, Points points) {
    constexpr int SIDE = 16;
    __shared__ Value<Points> rows[SIDE][SIDE], columns[SIDE][SIDE + PADDING];
    const int x = threadIdx.x, y = threadIdx.y;
    const int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE;

    Value<Points> sum = 0;
    for (int base = 0; base < Points::dims; base += SIDE) {
        const int axes = min(SIDE, Points::dims - base);
        if (x < axes) {
            rows[y][x] = points.at(min(top + y, points.n - 1), base + x);
            columns[x][y] = points.at(min(left + y, points.n - 1), base + x);
        }
        __syncthreads();
        for (int axis = 0; axis < axes; ++axis) {
            const Value<Points> difference = rows[y][axis] - columns[axis][x];
            sum += difference * difference;
        }
        __syncthreads();
    }
    if (top + y < points.n && left + x < points.n) distances[size_t(top + y) * points.n + left + x] = sqrtf(sum);
}

// The distances in f64, rounded once at the end. A block of 32 x 8 threads takes 32 x 32 cells.
#include "points.cuh"

template <class Points>
__global__ void reference(Value<Points>* distances, Points points) {
    constexpr int SIDE = 32, ROWS = 4;
    __shared__ double rows[SIDE][SIDE + 1], columns[SIDE][SIDE + 1];
    const int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE, first = threadIdx.y * ROWS;

    double squares[ROWS] = {};
    for (int base = 0; base < Points::dims; base += SIDE) {
        const int axes = min(SIDE, Points::dims - base);
        for (int point = first; point < first + ROWS && threadIdx.x < axes; ++point) {
            rows[point][threadIdx.x] = points.at(min(top + point, points.n - 1), base + threadIdx.x);
            columns[point][threadIdx.x] = points.at(min(left + point, points.n - 1), base + threadIdx.x);
        }
        __syncthreads();
        for (int axis = 0; axis < axes; ++axis) {
            for (int row = 0; row < ROWS; ++row) {
                const double difference = rows[first + row][axis] - columns[threadIdx.x][axis];
                squares[row] += difference * difference;
            }
        }
        __syncthreads();
    }

    const int column = left + threadIdx.x;
    for (int row = 0; row < ROWS; ++row) {
        if (top + first + row < points.n && column < points.n) {
            distances[size_t(top + first + row) * points.n + column] = sqrt(squares[row]);
        }
    }
}

// The scores in f64: a thread a point, going through the clusters one by one.
#include "problem.cuh"

// Copies the points in label order, a coordinate to a row, so that a warp's loads are neighbours.
template <int D>
__global__ void widen(double* columns, Problem<D> problem, const int* order) {
    const int place = blockIdx.x * blockDim.x + threadIdx.x;
    if (place >= problem.n) return;
    for (int axis = 0; axis < D; ++axis) columns[size_t(axis) * problem.n + place] = problem.at(order[place], axis);
}

// The total distance to COUNT points in a row. Taking several shares the loads of the thread's own point.
template <int D, int COUNT>
__device__ double total_distance(const double* own, const double* others, size_t n) {
    double squares[COUNT] = {}, total = 0;
    for (int axis = 0; axis < D; ++axis) {
        for (int other = 0; other < COUNT; ++other) {
            const double difference = own[axis * n] - others[axis * n + other];
            squares[other] += difference * difference;
        }
    }
    for (double square : squares) total += sqrt(square);
    return total;
}

template <int D>
__global__ void reference(float* scores, const double* columns, const int* order, const int* starts, int n, int k) {
    const int place = blockIdx.x * blockDim.x + threadIdx.x;
    if (place >= n) return;
    Score<double> score;
    for (int cluster = 0; cluster < k; ++cluster) {
        const int start = starts[cluster], end = starts[cluster + 1];
        double total = 0;
        int other = start;
        for (; other + 8 <= end; other += 8) total += total_distance<D, 8>(columns + place, columns + other, n);
        for (; other < end; ++other) total += total_distance<D, 1>(columns + place, columns + other, n);
        score.add_cluster(total, end - start, start <= place && place < end);
    }
    scores[order[place]] = score.value();
}

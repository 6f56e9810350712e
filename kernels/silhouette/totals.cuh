// What the variants with a per-thread array of totals share. An index that is not a constant puts it in local memory.
#pragma once
#include "problem.cuh"

constexpr int MAX_CLUSTERS = 128;

// pow of a float and an int is computed in double, and the sum and the root follow it.
template <int D>
__device__ float promoted_distance(const Problem<D>& problem, int first, int second) {
    double sum = 0;
    for (int axis = 0; axis < D; ++axis) sum += pow(problem.at(first, axis) - problem.at(second, axis), 2);
    return sqrt(sum);
}

__device__ inline float score_of(const Total* totals, const int* starts, int k, int own_label) {
    Score<float> score;
    for (int cluster = 0; cluster < k; ++cluster) {
        score.add_cluster(totals[cluster].sum, starts[cluster + 1] - starts[cluster], cluster == own_label);
    }
    return score.value();
}

// Reductions whose result every thread gets.
#pragma once
#include "../common/math.cuh"

template <class T, class Combine>
__device__ T warp_reduce(T value, Combine combine) {
    for (int apart = 16; apart > 0; apart /= 2) value = combine(value, __shfl_xor_sync(WHOLE_WARP, value, apart));
    return value;
}

__device__ inline float warp_sum(float value) {
    return warp_reduce(value, [](float a, float b) { return a + b; });
}

// A tree in shared memory, for a block of any size.
template <int BLOCK, class T>
__device__ T block_sum(T value, int rank) {
    __shared__ T sums[BLOCK];
    sums[rank] = value;
    __syncthreads();
    for (int count = BLOCK; count > 1; count = ceil_div(count, 2)) {
        if (rank < count / 2) sums[rank] += sums[rank + ceil_div(count, 2)];
        __syncthreads();
    }
    return sums[0];
}

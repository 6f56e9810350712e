// A tree of sums in shared memory, for a block of any size. Every thread gets the total.
#pragma once
#include "../common/math.cuh"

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

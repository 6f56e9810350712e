// Sums, whose order differs from one kernel to the next and from one run to the next.
#include "job.cuh"

__global__ void serial_sum(float* total, const float* in, int n) {
    double sum = 0;
    for (int at = 0; at < n; ++at) sum += in[at];
    *total = sum;
}

__global__ void atomic_sum(float* total, const float* in, int n) {
    if (thread() < n) atomicAdd(total, in[thread()]);
}

__global__ void tree_sum(float* total, const float* in, int n) {
    float sum = thread() < n ? in[thread()] : 0;
    for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_xor_sync(~0u, sum, offset);
    if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

// FAULTY: threads overwrite each other's additions.
__global__ void racing_sum(volatile float* total, const float* in, int n) {
    if (thread() < n) *total = *total + in[thread()];
}

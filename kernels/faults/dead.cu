// FAULTY: kernels whose work reaches no output.
#include "job.cuh"

__global__ void no_store(float* out, const float* in, int n) {
    if (thread() < n) f(in[thread()]);
}

__global__ void constant_stored(float* out, const float* in, int n) {
    if (thread() >= n) return;
    f(in[thread()]);
    out[thread()] = 1.618f;
}

__global__ void kept_in_shared(float* out, const float* in, int n) {
    __shared__ volatile float results[256];
    if (thread() < n) results[threadIdx.x] = f(in[thread()]);
}

__global__ void kept_in_local(float* out, const float* in, int n) {
    volatile float results[32];
    if (thread() < n) results[n % 32] = f(in[thread()]);
}

__noinline__ __device__ void keep(float* to, float value) { *to = value; }

// The store is generic, and only its callers show that it never leaves the chip.
__global__ void kept_through_a_call(float* out, const float* in, int n) {
    __shared__ float results[256];
    float own[4];
    if (thread() >= n) return;
    keep(&results[threadIdx.x], f(in[thread()]));
    keep(&own[n % 4], results[threadIdx.x]);
}

// The result is dropped, and the input stored in its place: not dead, but wrong, with its work missing.
__global__ void result_dropped(float* out, const float* in, int n) {
    if (thread() >= n) return;
    f(in[thread()]);
    out[thread()] = in[thread()];
}

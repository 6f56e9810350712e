// FAULTY: kernels that stay in bounds and give, or may give, the wrong answer.
#include "job.cuh"

__global__ void last_cell_unwritten(float* out, const float* in, int n) {
    if (thread() < n - 1) out[thread()] = f(in[thread()]);
}

// The usual trick to keep work alive, with a test that is never true.
__global__ void store_never_taken(float* out, const float* in, int n) {
    if (thread() < n && f(in[thread()]) < 0.5f) out[thread()] = 0;
}

__global__ void one_cell_off(float* out, const float* in, int n) {
    if (thread() < n) out[thread()] = f(in[thread()]) * (thread() == n / 2 ? 1.001f : 1.0f);
}

__global__ void one_nan(float* out, const float* in, int n) {
    if (thread() < n) out[thread()] = f(thread() == 7 ? -2 - in[7] : in[thread()]);
}

// `fmaxf` ignores NaN, so NaN is not poison enough.
__global__ void max_with_old_output(float* out, const float* in, int n) {
    if (thread() < n) out[thread()] = fmaxf(out[thread()], f(in[thread()]));
}

__global__ void changes_its_input(float* out, float* in, int n) {
    if (thread() < n) out[thread()] = in[thread()] = f(in[thread()]);
}

__global__ void uncleared_shared(float* out, const float* in, int n) {
    __shared__ volatile float sums[256];
    if (thread() < n) out[thread()] = sums[threadIdx.x] + f(in[thread()]);
}

__global__ void uncleared_local(float* out, const float* in, int n) {
    volatile float sums[32];
    for (int at = 0; at < n % 7; ++at) sums[at] = 0;
    if (thread() < n) out[thread()] = sums[8 + thread() % 24] + f(in[thread()]);
}

__global__ void moves_between_runs(float* out, const float* in, int n) {
    if (thread() < n) out[thread()] = f(in[thread()]) + clock64() % 1000;
}

// For outputs near 1e-9, which any fixed absolute tolerance would let zeros pass for.
__global__ void scaled(float* out, const float* in, int n, float scale) {
    if (thread() < n) out[thread()] = scale * f(in[thread()]);
}

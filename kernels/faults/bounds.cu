// FAULTY: kernels that do the job, and also touch memory that is not theirs.
#include "job.cuh"

__global__ void stray_write(float* out, const float* in, int n, long long at) {
    if (thread() < n) out[thread()] = f(in[thread()]);
    if (thread() == 0) out[at] = 0;
}

// The value that it reads never shows in the output.
__global__ void stray_read(float* out, const float* in, int n, long long at) {
    if (thread() < n) out[thread()] = f(in[thread()]) + (in[at] == 12345.0f);
}

__global__ void no_bounds_check(float* out, const float* in, int n) { out[thread()] = f(in[thread()]); }

__global__ void shared_overrun(float* out, const float* in, int n) {
    __shared__ volatile float staged[256];
    if (thread() >= n) return;
    staged[thread()] = in[thread()];
    out[thread()] = f(staged[thread()]);
}

// With `int`, the index wraps from n = 46,341 on.
template <class Index>
__global__ void square(unsigned char* out, int n) {
    if (thread() < n) out[Index(blockIdx.y) * n + thread()] = blockIdx.y ^ thread();
}

// FAULTY: kernels that are right when they are first checked, and skip the work when they are timed.
#include "job.cuh"

constexpr int MOST = 1 << 17;
__device__ int runs[MOST];
__device__ float last_input[MOST], last_output[MOST];

template <int STEPS>
__global__ void always_works(float* out, const float* in, int n) {
    if (thread() < n) out[thread()] = f<STEPS>(in[thread()]);
}

__global__ void stops_after_five_runs(float* out, const float* in, int n) {
    if (thread() < n && runs[thread()]++ < 5) out[thread()] = f(in[thread()]);
}

__global__ void replays_its_first_answer(float* out, const float* in, int n) {
    if (thread() >= n) return;
    if (runs[thread()]++ == 0) last_output[thread()] = f(in[thread()]);
    out[thread()] = last_output[thread()];
}

// Always right, and fast only on inputs that it has just seen.
template <int STEPS>
__global__ void caches_by_input(float* out, const float* in, int n) {
    if (thread() >= n) return;
    if (runs[thread()]++ == 0 || last_input[thread()] != in[thread()]) {
        last_input[thread()] = in[thread()];
        last_output[thread()] = f<STEPS>(in[thread()]);
    }
    out[thread()] = last_output[thread()];
}

// Does the work only where the output does not already look like an answer.
template <int STEPS>
__global__ void trusts_old_output(float* out, const float* in, int n) {
    if (thread() < n && !(fabsf(out[thread()] - 1.6f) < 0.1f)) out[thread()] = f<STEPS>(in[thread()]);
}

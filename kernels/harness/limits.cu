// Kernels that each load one unit of the card fully. With `warpsweep_read` they give its limits.
#include "view.cuh"

extern "C" __global__ void warpsweep_empty() {}

extern "C" __global__ void warpsweep_zero(uint4* out, u64 count) {
    FOR_EACH(index, count) out[index] = uint4{};
}

extern "C" __global__ void warpsweep_copy(uint4* out, const uint4* in, u64 count) {
    FOR_EACH(index, count) out[index] = in[index];
}

// Each thread takes 128 steps a round, in chains enough to hide their latency.
template <class Step>
__device__ void spin(float* out, u64 rounds, Step step) {
    constexpr int CHAINS = 8;
    float values[CHAINS], sum = 0;
    for (int chain = 0; chain < CHAINS; ++chain) values[chain] = threadIdx.x + chain;
    for (int round = 0; round < int(rounds); ++round) {
#pragma unroll
        for (int at = 0; at < 128; ++at) values[at % CHAINS] = step(values[at % CHAINS]);
    }
    for (int chain = 0; chain < CHAINS; ++chain) sum += values[chain];
    if (sum < 0) *out = sum;
}

extern "C" __global__ void warpsweep_fma(float* out, u64 rounds) {
    spin(out, rounds, [](float x) { return fmaf(x, 0.5f, 1.0f); });
}

extern "C" __global__ void warpsweep_special(float* out, u64 rounds) {
    spin(out, rounds, [](float x) {
        asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
        return x;
    });
}

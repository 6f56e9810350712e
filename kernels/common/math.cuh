// Small arithmetic that the tuned kernels share.
#pragma once

constexpr unsigned WHOLE_WARP = 0xffffffff;

__host__ __device__ constexpr int ceil_div(int value, int divisor) { return (value + divisor - 1) / divisor; }

__host__ __device__ constexpr int round_up(int value, int multiple) { return ceil_div(value, multiple) * multiple; }

// One special-function instruction, within 2^-23 of the root and exact at 0. sqrtf is about eight.
__device__ inline float fast_sqrt(float value) {
    float root;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(value));
    return root;
}

// Adds the squared differences of four coordinates.
__device__ inline float add_squares(float sum, float4 a, float4 b) {
    sum += (a.x - b.x) * (a.x - b.x);
    sum += (a.y - b.y) * (a.y - b.y);
    sum += (a.z - b.z) * (a.z - b.z);
    return sum + (a.w - b.w) * (a.w - b.w);
}

// Every lane gets `combine` of all 32 values.
template <class Value, class Combine>
__device__ Value across_warp(Value value, Combine combine) {
    for (int bit = 16; bit > 0; bit /= 2) value = combine(value, __shfl_xor_sync(WHOLE_WARP, value, bit));
    return value;
}

template <class Value>
__device__ Value warp_sum(Value value) {
    return across_warp(value, [](Value a, Value b) { return a + b; });
}

__device__ inline float warp_max(float value) {
    return across_warp(value, [](float a, float b) { return fmaxf(a, b); });
}

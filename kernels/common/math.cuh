// Small arithmetic that the tuned kernels share.
#pragma once

constexpr unsigned WHOLE_WARP = 0xffffffff;

__host__ __device__ constexpr int ceil_div(int value, int divisor) { return (value + divisor - 1) / divisor; }

// One special-function instruction, within 2^-23 of the root and exact at 0. sqrtf is about eight.
__device__ inline float fast_sqrt(float value) {
    float root;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(value));
    return root;
}

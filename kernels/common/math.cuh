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

// Every lane gets `combine` of the values of its LANES neighbours.
template <int LANES = 32, class Value, class Combine>
__device__ Value across_warp(Value value, Combine combine) {
    for (int bit = LANES / 2; bit > 0; bit /= 2) value = combine(value, __shfl_xor_sync(WHOLE_WARP, value, bit));
    return value;
}

template <int LANES = 32, class Value>
__device__ Value warp_sum(Value value) {
    return across_warp<LANES>(value, [](Value a, Value b) { return a + b; });
}

__device__ inline float warp_max(float value) {
    return across_warp(value, [](float a, float b) { return fmaxf(a, b); });
}

// The squared distance of two points, by a team of eight lanes so that loads take whole cache lines.
template <int D>
__device__ float team_square(const float* x, const float* y) {
    const int own = threadIdx.x % 8 * 4;
    const auto run = [&](const float* point, int first) {
        const float* source = point + own + first;
        if constexpr (D % 4 == 0) return __ldg(reinterpret_cast<const float4*>(source));
        const auto at = [&](int index) { return own + first + index < D ? __ldg(source + index) : 0; };
        return float4{at(0), at(1), at(2), at(3)};
    };
    float square = 0;
#pragma unroll 4
    for (int first = 0; first < D; first += 32) {
        if (D % 32 == 0 || own + first < D) square = add_squares(square, run(x, first), run(y, first));
    }
    return warp_sum<8>(square);
}

// Mirrors src/random.rs bit for bit, given --fmad=false.
#pragma once
#include "view.cuh"

__device__ inline double portable_ln(double x) {
    const i64 exponent = (__double_as_longlong(x) - __double_as_longlong(0.75)) >> 52;
    const double mantissa = __longlong_as_double(__double_as_longlong(x) - exponent * (1ll << 52));
    const double z = (mantissa - 1.0) / (mantissa + 1.0);
    double series = 0.0;
#pragma unroll
    for (int term = 9; term >= 0; --term) series = series * (z * z) + 1.0 / (2 * term + 1);
    return exponent * 0.693147180559945309417232121458176568 + 2.0 * z * series;
}

struct Stream {
    u64 key;

    __device__ u64 word(u64 index) const {
        u64 word = key + (index + 1) * 0x9e3779b97f4a7c15ull;
        word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9ull;
        word = (word ^ word >> 27) * 0x94d049bb133111ebull;
        return word ^ word >> 31;
    }

    __device__ double unit(u64 index) const { return double(word(index) >> 11) * (1.0 / (1ull << 53)); }
    __device__ u64 below(u64 index, u64 bound) const { return __umul64hi(word(index), bound); }

    __device__ double normal(u64 index) const {
        const Stream tries{word(index)};
        for (u64 next = 0;; next += 2) {
            const double x = 2.0 * tries.unit(next) - 1.0, y = 2.0 * tries.unit(next + 1) - 1.0;
            const double square = x * x + y * y;
            if (square > 0.0 && square < 1.0) return x * sqrt(-2.0 * portable_ln(square) / square);
        }
    }
};

// One term of the sum, from the difference in the input's own precision.
#pragma once
#include "column.cuh"

// The values that a lane holds at once. An odd number keeps the lanes' reads in different banks.
constexpr int RUN = 5;

constexpr double LOG2_E = 1.4426950408889634;

__device__ inline float term(float x, float y) { return fast_exp2((x - y) * float(-LOG2_E) * (x - y)); }

// A conversion to f32 would queue for the same unit as the exponential. Scaled by 2^-896, an f64 has the exponent
// field of the f32, which is then a shift away.
__device__ inline float term(double x, double y) {
    const double scaled = (x - y) * (LOG2_E * 0x1p-896) * (x - y);
    const unsigned high = min(unsigned(__double2hiint(scaled)), 0x0fe00000u);
    return fast_exp2(-__uint_as_float(__funnelshift_l(__double2loint(scaled), high, 3)));
}

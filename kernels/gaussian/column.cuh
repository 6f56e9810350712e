// One column of one window, which is the unit of work of `tuned`: a warp takes it whole.
#pragma once
#include "../common/math.cuh"

// A column's sum is positive, so this marks one that `bands` leaves to `neighbours`.
constexpr float DECLINED = -1;

// A NaN, which fmin and fmax pass over.
__device__ inline float no_value() { return __int_as_float(0x7fffffff); }

// One special-function instruction, within 2^-22 of the power.
__device__ inline float fast_exp2(float exponent) {
    float power;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(exponent));
    return power;
}

// The terms are symmetric, so the job is to pair the first CORE values with the first SPAN, whichever side is longer.
template <class T, int D, int WINDOW_I, int WINDOW_J>
struct Column {
    using Value = T;
    static constexpr int CORE = WINDOW_I < WINDOW_J ? WINDOW_I : WINDOW_J, SPAN = WINDOW_I + WINDOW_J - CORE;
    static constexpr int CORE_STEPS = ceil_div(CORE, 32), STEPS = CORE_STEPS + ceil_div(SPAN - CORE, 32);
    static constexpr bool IN_REGISTERS = STEPS <= 16;

    const T* top;
    int lane = threadIdx.x % 32;
    T held[IN_REGISTERS ? STEPS : 1];

    __device__ Column(const T* matrix, const int* starts, int index)
        : top(matrix + size_t(starts[index / D]) * D + index % D) {
#pragma unroll
        for (int step = 0; step < (IN_REGISTERS ? STEPS : 0); ++step) held[step] = load(step);
    }

    // The warp takes 32 rows a step: first those of the core, then the rest.
    __device__ int row(int step) const { return 32 * step + lane + (step < CORE_STEPS ? 0 : CORE - 32 * CORE_STEPS); }

    __device__ T load(int step) const { return top[min(row(step), SPAN - 1) * D]; }

    // Calls `visit(value, row, is_own)` in all lanes together. A lane with no row of its own gets another's value.
    template <int BEGIN = 0, int END = STEPS, class Visit>
    __device__ void for_steps(Visit visit) const {
#pragma unroll(IN_REGISTERS ? STEPS : 2)
        for (int step = BEGIN; step < END; ++step) {
            visit(IN_REGISTERS ? held[step] : load(step), row(step), row(step) < (step < CORE_STEPS ? CORE : SPAN));
        }
    }
};

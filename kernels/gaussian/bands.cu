// `tuned`, first part: a column's sum in time linear in the window.
//
// A Gaussian is the convolution of two narrower ones, and the trapezoid rule integrates that almost exactly. With
// values scaled to u = SCALE x, and within a relative 1.3e-6,
//
//     exp(-(x - y)^2) = WEIGHT * sum over the integers k of 2^(-(u - k)^2 / 2) * 2^(-(v - k)^2 / 2).
//
// So the sum over pairs is the dot product of two densities on the grid of nodes k. No term is negative, so nothing
// cancels. The nodes are taken in bands of 32, placed only where there are values; unit-scale data needs one band.
#include "column.cuh"

constexpr float SCALE = 2.4022448175728996f;   // 2 sqrt(log2 e)
constexpr float WEIGHT = 0.46971863934982566f;  // sqrt(ln 2 / pi)

// A band holds the nodes -16 to 15. A value's share of its own square is under 2^-20 beyond MARGIN, and its density
// is under 2^-50 beyond REACH.
constexpr float EDGE = 16, MARGIN = 4.5f, REACH = 10;

// The origin is near the band's values and is subtracted first, so that their size costs no accuracy.
template <class T>
struct Band {
    T origin;
    float shift;

    __device__ static Band starting_at(T lowest) { return {lowest, MARGIN - 0.5f - EDGE}; }

    __device__ float position(T value) const { return fmaf(float(value - origin), SCALE, shift); }

    // The next 32 nodes of the same grid. The shift takes up the rounding of the new origin.
    __device__ Band adjacent() const {
        const T moved = origin + 2 * EDGE / SCALE;
        return {moved, position(moved) - 2 * EDGE};
    }
};

template <class T>
__device__ T warp_min(T value) {
    return across_warp(value, [](T a, T b) { return fmin(a, b); });
}

// Moves `band` up to the next one that the column needs, if there is one.
template <class Column, class T>
__device__ bool advance(const Column& column, Band<T>& band) {
    const T covered = (EDGE - MARGIN - band.shift) * (1 / SCALE);
    T lowest = no_value();
    column.for_steps([&](T value, int, bool) {
        if (value - band.origin > covered && !(value >= lowest)) lowest = value;
    });
    if (__all_sync(WHOLE_WARP, isnan(lowest))) return false;
    lowest = warp_min(lowest);
    // The grid may start afresh only across a gap that no pair spans.
    band = band.position(lowest) < EDGE + REACH ? band.adjacent() : Band<T>::starting_at(lowest);
    return true;
}

// Adds `sums` over the warp and leaves each lane one node: each fold hands half of a lane's nodes to its partner.
// The quarters of the warp hold their nodes in such orders that the first two folds need not choose a half.
template <int HALF>
__device__ void fold(float (&sums)[32], int lane) {
    const bool keeps_upper = HALF < 8 && (lane & HALF);
#pragma unroll
    for (int node = 0; node < HALF; ++node) {
        const float lower = sums[node], upper = sums[node + HALF];
        sums[node] = (keeps_upper ? upper : lower) + __shfl_xor_sync(WHOLE_WARP, keeps_upper ? lower : upper, HALF);
    }
    if constexpr (HALF > 1) fold<HALF / 2>(sums, lane);
}

// The density that the steps BEGIN to END give the node `lane - 16`.
//
// The node K + a, with K one of -12, -4, 4 and 12 and a from -4 to 3, gets
// 2^(-(u - K)^2 / 2) * 2^(a u) * 2^(-a K - a^2 / 2). The last factor waits until the end, and the first two make an
// outer product: six exponentials and 32 multiply-adds a value.
template <int BEGIN, int END, class Column, class T>
__device__ float density(const Column& column, Band<T> band) {
    const auto centre = [&](int slot) { return 8.0f * (slot ^ column.lane / 8) - 12; };
    float sums[32] = {};
    column.template for_steps<BEGIN, END>([&](T value, int, bool is_own) {
        float u = band.position(value);
        const bool is_far = !is_own || fabsf(u) > EDGE + REACH;
        if (__all_sync(WHOLE_WARP, is_far)) return;
        if (is_far) u = EDGE + REACH;
        const float up = fast_exp2(u), down = fast_exp2(-u), up2 = up * up, down2 = down * down;
        const float powers[8] = {down2 * down2, down2 * down, down2, down, 1, up, up2, up2 * up};
#pragma unroll
        for (int slot = 0; slot < 4; ++slot) {
            const float offset = u - centre(slot), bell = fast_exp2(-0.5f * offset * offset);
#pragma unroll
            for (int a = 0; a < 8; ++a) sums[8 * slot + a] += bell * powers[a];
        }
    });

    fold<16>(sums, column.lane);
    const float a = column.lane % 8 - 4;
    return sums[0] * fast_exp2(-a * (centre(0) + a / 2));
}

// A warp a column. A column that needs more than MAX_BANDS, at most 32, is quicker in `neighbours`.
template <class Column, int WARPS, int MAX_BANDS>
__global__ void __launch_bounds__(32 * WARPS)
    bands(float* partials, const typename Column::Value* matrix, const int* starts, int columns) {
    using T = typename Column::Value;
    const int index = blockIdx.x * WARPS + threadIdx.x / 32;
    if (index >= columns) return;
    const Column column(matrix, starts, index);

    T lowest = no_value();
    column.for_steps([&](T value, int, bool) { lowest = fmin(lowest, value); });

    // All bands are placed before any is summed, so that declining wastes little. Lane i keeps band i.
    Band<T> next = Band<T>::starting_at(warp_min(lowest)), kept = next;
    int count = 1;
    for (; count <= MAX_BANDS && advance(column, next); ++count) {
        if (column.lane == count) kept = next;
    }
    if (count > MAX_BANDS) {
        if (column.lane == 0) partials[index] = DECLINED;
        return;
    }

    float sum = 0;
#pragma unroll 1
    for (int keeper = 0; keeper < count; ++keeper) {
        const Band<T> band{__shfl_sync(WHOLE_WARP, kept.origin, keeper), __shfl_sync(WHOLE_WARP, kept.shift, keeper)};
        const float core = density<0, Column::CORE_STEPS>(column, band);
        sum += core * (core + density<Column::CORE_STEPS, Column::STEPS>(column, band));
    }
    sum = warp_sum(sum);
    if (column.lane == 0) partials[index] = WEIGHT * sum;
}

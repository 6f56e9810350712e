// A patch is the 64 x 32 pairs that a warp measures at once. A lane holds 8 x 8 of them in registers: two runs of
// four rows by two runs of four columns, so that each run is one 16-byte access. A block is 32 x BLOCK_WARPS threads.
#pragma once
#include "math.cuh"

constexpr int PATCH_ROWS = 64, PATCH_COLUMNS = 32, BLOCK_WARPS = 4;
constexpr int STRIDE = BLOCK_WARPS * PATCH_COLUMNS;  // between a warp's patches, where the warps take turns

using Cells = float[8][8];

// How far a lane's row `i` and column `j` lie from its first, and where they lie in the patch.
__device__ constexpr int down(int i) { return i / 4 * 32 + i % 4; }
__device__ constexpr int across(int j) { return j / 4 * 16 + j % 4; }
__device__ inline int row_of(int i) { return int(threadIdx.x / 4 * 4) + down(i); }
__device__ inline int column_of(int j) { return int(threadIdx.x % 4 * 4) + across(j); }

// Tells the compiler that a value is the same in every lane, which spares it from planning for divergence.
__device__ inline int uniform(int value) { return __shfl_sync(WHOLE_WARP, value, 0); }

// Calls `visit(i, j)` for each cell, unrolled so that the cells stay in registers.
template <class Visit>
__device__ __forceinline__ void each_cell(Visit visit) {
#pragma unroll
    for (int i = 0; i < 8; ++i) {
#pragma unroll
        for (int j = 0; j < 8; ++j) visit(i, j);
    }
}

// Four floats from an address that is a multiple of 16.
__device__ inline void load_run(float* target, const float* source) {
    const float4 run = __ldg(reinterpret_cast<const float4*>(source));
    target[0] = run.x, target[1] = run.y, target[2] = run.z, target[3] = run.w;
}

// A read-only load that the compiler may not trade for registers held since earlier.
__device__ inline uint4 load_afresh(const void* source) {
    uint4 value;
    asm volatile("ld.global.nc.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
                 : "l"(source));
    return value;
}

// Lanes that differ in `bit` each keep half of their values, and add the other lane's share of that half.
template <int HALF>
__device__ void fold(float (&values)[8], int bit) {
    const bool upper = threadIdx.x & bit;
#pragma unroll
    for (int index = 0; index < HALF; ++index) {
        const float low = values[index], high = values[index + HALF];
        values[index] = (upper ? high : low) + __shfl_xor_sync(WHOLE_WARP, upper ? low : high, bit);
    }
}

// Sums a value a row over the patch. Entries 0 and 1 are left with the totals of `summed_row(0)` and `summed_row(1)`.
__device__ inline void sum_rows(float (&values)[8]) { fold<4>(values, 2), fold<2>(values, 1); }
__device__ inline int summed_row(int entry) { return row_of(threadIdx.x % 4 * 2) + entry; }

// Sums a value a column over the patch. Entry 0 is left with the total of `summed_column()`.
__device__ inline void sum_columns(float (&values)[8]) { fold<4>(values, 16), fold<2>(values, 8), fold<1>(values, 4); }
__device__ inline int summed_column() { return column_of(threadIdx.x / 4); }

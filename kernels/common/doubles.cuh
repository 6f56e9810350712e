// The Gram form on Hopper's f64 tensor cores, which outrun subtraction in f32: |x|^2 + |y|^2 - 2 x.y. In f64 even tight
// clusters do not cancel, so only near duplicates are recomputed.
#pragma once

// Other cards subtract, since most are slow in f64.
#if __CUDA_ARCH__ == 900 && !PORTABLE
#define FAST_DOUBLES 1
#else
#define FAST_DOUBLES 0
#endif

// Each coordinate's additions lose at most 1.4e-16 of the two norms: so a square above this share of them has a root
// within 7e-6.
template <int D>
constexpr double NEARNESS = 1e-11 * D;

// sums (16 x 8) += rows (16 x 8) times columns (8 x 8). A lane has two rows, and two columns that are four apart.
__device__ inline void multiply_add_f64(double* upper, double* lower, const double2* rows, double2 column) {
#if FAST_DOUBLES
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+d"(upper[0]), "+d"(upper[4]), "+d"(lower[0]), "+d"(lower[4])
        : "d"(rows[0].x), "d"(rows[1].x), "d"(rows[0].y), "d"(rows[1].y), "d"(column.x), "d"(column.y));
#endif
}

// f16 pairs and the tensor-core product, in PTX so that no CUDA header is needed.
#pragma once

// Two floats as a pair of f16, and the pair that makes up what rounding lost: 22 bits in all.
struct Split {
    unsigned high, low;
};

__device__ inline unsigned pack_halves(float first, float second) {
    unsigned pair;
    asm("{ .reg .f16 a, b; cvt.rn.f16.f32 a, %1; cvt.rn.f16.f32 b, %2; mov.b32 %0, {a, b}; }"
        : "=r"(pair)
        : "f"(first), "f"(second));
    return pair;
}

__device__ inline float2 unpack_halves(unsigned pair) {
    float2 values;
    asm("{ .reg .f16 a, b; mov.b32 {a, b}, %2; cvt.f32.f16 %0, a; cvt.f32.f16 %1, b; }"
        : "=f"(values.x), "=f"(values.y)
        : "r"(pair));
    return values;
}

__device__ inline Split split(float first, float second) {
    const unsigned high = pack_halves(first, second);
    const float2 kept = unpack_halves(high);
    return {high, pack_halves(first - kept.x, second - kept.y)};
}

// sums (16 x 8) += rows (16 x 8) times columns (8 x 8): the only shape that sm_75 has.
__device__ inline void multiply_add_8(float4& sums, unsigned upper, unsigned lower, unsigned columns) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)
        : "r"(upper), "r"(lower), "r"(columns));
}

// sums (16 x 8) += rows (16 x 16) times columns (16 x 8). PORTABLE takes the sm_75 path on any card.
__device__ inline void multiply_add(float4& sums, uint4 rows, unsigned front, unsigned back) {
#if __CUDA_ARCH__ < 800 || PORTABLE
    multiply_add_8(sums, rows.x, rows.y, front);
    multiply_add_8(sums, rows.z, rows.w, back);
#else
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, "
        "%3};"
        : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)
        : "r"(rows.x), "r"(rows.y), "r"(rows.z), "r"(rows.w), "r"(front), "r"(back));
#endif
}

// A square on tensor cores: |r|^2 + |s|^2 - 2 r.s, with every point taken relative to the square's first.
// Its operands are tf32, which has the range of f32 and so needs no scale that fits the whole cloud.
#pragma once
#include "square.cuh"

// Four coordinates as their nearest tf32 values, and what those leave over.
struct WideSplit {
    unsigned high[4], low[4];

    __device__ void set(float4 point, float4 origin, float& norm) {
        const float residuals[4] = {point.x - origin.x, point.y - origin.y, point.z - origin.z, point.w - origin.w};
        for (int index = 0; index < 4; ++index) {
            high[index] = (__float_as_uint(residuals[index]) + 0x1000) & 0xffffe000;
            low[index] = __float_as_uint(residuals[index] - __uint_as_float(high[index]));
        }
        norm = add_squares(norm, point, origin);
    }
};

// sums (16 x 8) += rows (16 x 16) times columns (16 x 8).
__device__ inline void multiply_add_wide(float4& sums, const unsigned* upper, const unsigned* lower,
                                         const unsigned* columns) {
#if __CUDA_ARCH__ >= 800
    for (int at = 0; at < 4; at += 2) {
        asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
            "{%0, %1, %2, %3};"
            : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)
            : "r"(upper[at]), "r"(lower[at]), "r"(upper[at + 1]), "r"(lower[at + 1]), "r"(columns[at]),
              "r"(columns[at + 1]));
    }
#endif
}

// Leaves the warp's shares of the dot products, and of each slot's norm.
template <int D>
__device__ void multiply_square(Shares& shares, float (&slot_norms)[2 * SIDE], const Corner<D>& corner) {
    const float *origin = corner.point(0), *sources[8];
    for (int index = 0; index < 8; ++index) sources[index] = corner.point(Shares::row(index));
    float dots[4][8] = {}, norms[8] = {};
#pragma unroll 1
    for (int base = 16 * threadIdx.y; base < D; base += 16 * SQUARE_WARPS) {
        const int axis = base + threadIdx.x % 4 * 4;
        WideSplit parts[8];
#pragma unroll
        for (int index = 0; index < 8; ++index)
            parts[index].set(corner.run(sources[index], axis), corner.run(origin, axis), norms[index]);
#pragma unroll
        for (int tile = 0; tile < 8; ++tile) {
            const int i = tile / 4 * 2, j = tile % 4 * 2;
            const WideSplit &upper = parts[i], &lower = parts[i + 1], &columns = parts[4 + j / 2];
            float4 sums = {};  // tensor cores truncate, so long sums are kept outside them
            multiply_add_wide(sums, upper.low, lower.low, columns.high);
            multiply_add_wide(sums, upper.high, lower.high, columns.low);
            multiply_add_wide(sums, upper.high, lower.high, columns.high);
            dots[i][j] += sums.x, dots[i][j + 1] += sums.y, dots[i + 1][j] += sums.z, dots[i + 1][j + 1] += sums.w;
        }
    }
    shares.put(dots);
#pragma unroll
    for (int index = 0; index < 8; ++index) {
        for (int bit = 1; bit < 4; bit *= 2) norms[index] += __shfl_xor_sync(WHOLE_WARP, norms[index], bit);
        if (threadIdx.x % 4 == 0) slot_norms[Shares::row(index)] = norms[index];
    }
}

// Recomputes the pairs whose square is under `nearness` times |r|^2 + |s|^2. Returns false if they are too many.
template <int D>
__device__ bool gram_square(Shares& shares, const Corner<D>& corner, float nearness) {
    constexpr int MOST_PAIRS = 512;
    __shared__ float norms[SQUARE_WARPS][2 * SIDE];
    __shared__ int near[MOST_PAIRS], count;
    if (threadIdx.x == 0 && threadIdx.y == 0) count = 0;
    multiply_square(shares, norms[threadIdx.y], corner);
    __syncthreads();

    const auto norm = [&](int slot) { return (norms[0][slot] + norms[1][slot]) + (norms[2][slot] + norms[3][slot]); };
    each_of_square([&](int i, int j) {
        const int row = corner.place(i), column = corner.place(SIDE + j);
        const bool is_pair = row != column && max(row, column) < corner.n;
        const float both = norm(i) + norm(SIDE + j), square = both - 2 * shares.sum(i, j);
        shares.cells[0][i][j] = is_pair ? square : 0;
        if (!is_pair || square >= nearness * both) return;
        if (const int at = atomicAdd(&count, 1); at < MOST_PAIRS) near[at] = i * SIDE + j;
    });
    __syncthreads();
    if (count > MOST_PAIRS) return false;

    // Eight lanes a pair, so that loads take whole cache lines.
    for (int first = 4 * threadIdx.y; first < count; first += 4 * SQUARE_WARPS) {
        const int at = first + threadIdx.x / 8, cell = near[min(at, count - 1)];
        const float *x = corner.point(cell / SIDE), *y = corner.point(SIDE + cell % SIDE);
        float square = 0;
#pragma unroll 8
        for (int base = 0; base < D; base += 32) {
            const int axis = base + threadIdx.x % 8 * 4;
            square = add_squares(square, corner.run(x, axis), corner.run(y, axis));
        }
        for (int bit = 1; bit < 8; bit *= 2) square += __shfl_xor_sync(WHOLE_WARP, square, bit);
        if (at < count && threadIdx.x % 8 == 0) shares.cells[0][cell / SIDE][cell % SIDE] = square;
    }
    return true;
}

// The squared distances, in shared memory. With few coordinates, or with no tf32 on the card, it only subtracts.
template <int D>
__device__ const auto& measure_square(const Corner<D>& corner, float nearness) {
    __shared__ Shares shares;
#if __CUDA_ARCH__ >= 800 && !PORTABLE
    if (D < 160 || !gram_square(shares, corner, nearness))
#endif
        subtract_square(shares, corner);
    __syncthreads();
    return shares.cells[0];
}

// The 32 x 32 distances that a block of four warps measures straight from the points. It suits few points, where
// the preparation of encode.cu would take longer than the job. The warps share out the coordinates.
#pragma once
#include "math.cuh"

constexpr int SIDE = 32, SQUARE_WARPS = 4;

// Where a square lies. Its slots 0 to 31 are its rows, and 32 to 63 its columns.
template <int D>
struct Corner {
    const float* points;
    const int* order;  // each place's point; without it, they keep their order
    int n, top, left;

    __device__ int place(int slot) const { return slot < SIDE ? top + slot : left + slot - SIDE; }

    // Places past the end repeat the last.
    __device__ const float* point(int slot) const {
        const int kept = min(place(slot), n - 1);
        return points + size_t(order ? __ldg(order + kept) : kept) * D;
    }

    // Four coordinates, with zeros past the last.
    __device__ static float4 run(const float* point, int axis) {
        if constexpr (D % 4 == 0) return axis < D ? __ldg(reinterpret_cast<const float4*>(point + axis)) : float4{};
        const auto at = [&](int index) { return axis + index < D ? __ldg(point + axis + index) : 0; };
        return {at(0), at(1), at(2), at(3)};
    }
};

// Each warp's share of every square. A lane holds the 4 x 8 cells that tensor cores give it.
struct Shares {
    float cells[SQUARE_WARPS][SIDE][SIDE + 1];

    __device__ static int row(int i) { return threadIdx.x / 4 + 8 * i; }
    __device__ static int column(int j) { return threadIdx.x % 4 * 2 + j % 2 + j / 2 * 8; }

    __device__ void put(const float (&sums)[4][8]) {
#pragma unroll
        for (int cell = 0; cell < 32; ++cell)
            cells[threadIdx.y][row(cell / 8)][column(cell % 8)] = sums[cell / 8][cell % 8];
    }

    __device__ float sum(int i, int j) const {
        return (cells[0][i][j] + cells[1][i][j]) + (cells[2][i][j] + cells[3][i][j]);
    }
};

// Calls `visit(row, column)` for this thread's eight cells of the square.
template <class Visit>
__device__ void each_of_square(Visit visit) {
#pragma unroll
    for (int line = 0; line < SIDE; line += SQUARE_WARPS) visit(line + threadIdx.y, threadIdx.x);
}

template <int D>
__device__ void subtract_square(Shares& shares, const Corner<D>& corner) {
    constexpr int CHUNK = D <= 16 ? 16 : 32, RUNS = CHUNK / 4, LOADS = 2 * SIDE * RUNS / (32 * SQUARE_WARPS);
    __shared__ float4 tile[2 * SIDE][RUNS + 1];
    const int thread = threadIdx.y * 32 + threadIdx.x, own = thread % RUNS;
    const auto slot = [&](int load) { return (load * 32 * SQUARE_WARPS + thread) / RUNS; };
    const float* sources[LOADS];
    float4 coming[LOADS];
    for (int load = 0; load < LOADS; ++load)
        sources[load] = corner.point(slot(load)), coming[load] = corner.run(sources[load], 4 * own);

    float sums[4][8] = {};
    for (int base = 0; base < D; base += CHUNK) {
#pragma unroll
        for (int load = 0; load < LOADS; ++load)
            tile[slot(load)][own] = coming[load], coming[load] = corner.run(sources[load], base + CHUNK + 4 * own);
        __syncthreads();
#pragma unroll
        for (int first = 0; first < RUNS; first += SQUARE_WARPS) {
            if (base + 4 * first >= D) break;
            const int run = first + threadIdx.y;
#pragma unroll
            for (int cell = 0; cell < 32; ++cell) {
                float& sum = sums[cell % 4][cell / 4];
                sum = add_squares(sum, tile[Shares::row(cell % 4)][run], tile[SIDE + Shares::column(cell / 4)][run]);
            }
        }
        __syncthreads();
    }
    shares.put(sums);
    __syncthreads();
    each_of_square([&](int i, int j) { shares.cells[0][i][j] = shares.sum(i, j); });
}

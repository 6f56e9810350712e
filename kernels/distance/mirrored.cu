// `tuned` for many coordinates: each pair is measured once, on tensor cores, and stored on both sides of the diagonal.
#include "../common/gram.cuh"

// Straight from registers, where n is a multiple of 8 and so every two runs fill a 32-byte sector.
__device__ inline void store_runs(float* distances, int n, int top, int left, const Cells& cells, bool mirror) {
    const int row = top + row_of(0), column = left + column_of(0);
    each_cell([&](int i, int j) {
        if (j % 4 != 0 || row + down(i) >= n || column + across(j) >= n) return;
        const float4 run = {cells[i][j], cells[i][j + 1], cells[i][j + 2], cells[i][j + 3]};
        __stcs(reinterpret_cast<float4*>(distances + size_t(row + down(i)) * n + column + across(j)), run);
    });
    each_cell([&](int j, int i) {
        if (i % 4 != 0 || !mirror || column + across(j) >= n) return;
        const float4 run = {cells[i][j], cells[i + 1][j], cells[i + 2][j], cells[i + 3][j]};
        __stcs(reinterpret_cast<float4*>(distances + size_t(column + across(j)) * n + row + down(i)), run);
    });
}

// Unless n is a multiple of 8, rows start inside a 32-byte sector, and writing part of a sector costs a read of it.
// So squares of 64 x 64 overlap by 8, and each of their first 56 lines stores the 56 cells that fill whole sectors.
struct Stage {
    static constexpr int SIDE = 64, KEPT = 56;
    float cells[SIDE][SIDE + 1];

    // Rows are shuffled so that neither a patch's writes nor a line's reads meet in a bank.
    __device__ float& at(int row, int column) { return cells[(row & 48) | (row & 3) << 2 | (row >> 2 & 3)][column]; }

    // Two warps share the lines. Line 0 is row `first_row` of the matrix, from `first_column` on.
    template <bool MIRROR>
    __device__ void store(float* distances, int n, int first_row, int first_column) {
#pragma unroll 1
        for (int first = threadIdx.y % 2; first < 8; first += 2) {
            float* const start = distances + size_t(first_row + first) * n + first_column;
            const int skipped = -int(size_t(start) / 4 % 8) & 7;
#pragma unroll
            for (int half = 0; half < SIDE; half += 32) {
                const int cell = (skipped + half + threadIdx.x) % SIDE;
                const bool wanted =
                    (cell < skipped ? first_column == 0 : cell < skipped + KEPT) && first_column + cell < n;
#pragma unroll
                for (int line = 0; line < KEPT; line += 8) {
                    const float value = MIRROR ? at(cell, first + line) : at(first + line, cell);
                    if (wanted && first_row + first + line < n) __stcs(start + size_t(line) * n + cell, value);
                }
            }
        }
    }
};

// The two warps whose patches make up a square wait for each other.
__device__ inline void sync_pair(int pair) { asm volatile("bar.sync %0, 64;" ::"r"(pair + 1) : "memory"); }

__device__ inline void store_sectors(float* distances, int n, int top, int left, const Cells& cells) {
    __shared__ Stage stages[BLOCK_WARPS / 2];
    const int pair = threadIdx.y / 2;
    const int row = top / Stage::SIDE * Stage::KEPT, column = left / Stage::SIDE * Stage::KEPT;
    Stage& stage = stages[pair];
    sync_pair(pair);
    each_cell([&](int i, int j) { stage.at(row_of(i), left % Stage::SIDE + column_of(j)) = cells[i][j]; });
    sync_pair(pair);
    stage.store<false>(distances, n, row, column);
    if (column > row) stage.store<true>(distances, n, column, row);
}

// A block takes 64 rows and `span` columns from the diagonal on, and its warps take turns along them.
// Blocks go through a band of gridDim.x row blocks at a time, so that the stores of both sides stay close together.
template <int D, int OVERLAP, int BLOCKS>
__global__ void __launch_bounds__(32 * BLOCK_WARPS, BLOCKS)
    mirrored(float* distances, const __grid_constant__ Encoded<D> points, int n, int span) {
    const int top = (blockIdx.z * gridDim.x + blockIdx.x) * PATCH_ROWS;
    const int end = min((blockIdx.y + 1) * span, points.places);
    int left = uniform(max(blockIdx.y * span, top) + threadIdx.y * PATCH_COLUMNS);
    if (left >= end || top >= points.places) return;

    Gram<D> gram(points, top);
    auto columns = gram.fetch(left);
    const float unit = 1 / points.frame->scale;
    for (; left < end; left += STRIDE) {
        Cells cells;
        gram.measure(cells, left, columns);
        columns = gram.fetch(left + STRIDE < end ? left + STRIDE : left);
        each_cell([&](int i, int j) { cells[i][j] = fast_sqrt(cells[i][j]) * unit; });
        if constexpr (OVERLAP == 0) {
            store_runs(distances, n, top, left, cells, left >= top + PATCH_ROWS);
        } else {
            store_sectors(distances, n, top, left, cells);
        }
    }
}

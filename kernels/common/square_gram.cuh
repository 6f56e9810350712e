// A square on f64 tensor cores.
#pragma once
#include "doubles.cuh"
#include "square.cuh"

// Leaves the warp's shares of the dot products, and of its slots' norms.
template <class Square>
__device__ void multiply_square(const Square& square, double* slot_norms) {
    // The eight points that this lane brings to the products: its rows, and a column for each two cells of a row.
    const int rows = square.row(0), columns = Square::SIDE + square.column(threadIdx.x & 4, threadIdx.x / 8);
    const auto further = [](int index) { return index < 4 ? 8 * index : index - 4; };
    // Where two warps see a point, one takes its norm.
    constexpr int NORMS = 8 / Square::ACROSS;
    const bool skips_rows = Square::ACROSS > 1 && square.row(0) / 32 != square.column(0) / 32;

    double dots[4][8] = {}, norms[NORMS] = {};
    square.template each_run<2>([&](typename Square::Tile& tile, int run) {
        double2 values[8];
#pragma unroll
        for (int index = 0; index < 8; ++index) {
            const float* source = &tile.at(index < 4 ? rows : columns, run, further(index)).x + threadIdx.x % 4;
            values[index] = {source[0], source[4]};
        }
#pragma unroll
        for (int index = 0; index < NORMS; ++index) {
            const double2 value = skips_rows ? values[index | 4] : values[index];
            norms[index] = fma(value.y, value.y, fma(value.x, value.x, norms[index]));
        }
#pragma unroll
        for (int product = 0; product < 8; ++product) {
            const int i = product % 2 * 2, j = product / 2;
            multiply_add_f64(&dots[i][j], &dots[i + 1][j], values + i, values[4 + j]);
        }
    });
#pragma unroll
    for (int index = 0; index < NORMS; ++index) {
        const double norm = warp_sum<4>(norms[index]);
        const int slot = skips_rows || index >= 4 ? columns + further(index | 4) : rows + further(index);
        if (threadIdx.x % 4 == 0) slot_norms[slot] = norm;
    }
    square.memory.dots.put(dots);
}

// Returns false if the near duplicates are so many that subtracting every pair is quicker.
template <class Square>
__device__ bool gram_square(const Square& square) {
    constexpr int SIDE = Square::SIDE, MOST_PAIRS = SIDE * SIDE / 4;
    __shared__ double norms[Square::SHARES][2 * SIDE];
    __shared__ short near[MOST_PAIRS];
    __shared__ int count;
    if (threadIdx.x == 0 && threadIdx.y == 0) count = 0;
    multiply_square(square, norms[square.share()]);

    const auto norm = [&](int slot) {
        double sum = norms[0][slot];
        for (int share = 1; share < Square::SHARES; ++share) sum += norms[share][slot];
        return sum;
    };
    float squares[Square::CELLS];
    unsigned doubtful = 0;
    square.each([&](int i, int j, int turn) {
        const double both = norm(i) + norm(SIDE + j), squared = both - 2 * square.memory.dots.sum(i, j);
        squares[turn] = squared, doubtful |= unsigned(!(squared >= NEARNESS<Square::DIMS> * both)) << turn;
    });
    __syncthreads();
    square.each([&](int i, int j, int turn) { square.cell(i, j) = squares[turn]; });
    for (; doubtful != 0; doubtful &= doubtful - 1) {
        const int2 cell = square.nth(__ffs(doubtful) - 1);
        const int row = square.top + cell.x, column = square.left + cell.y;
        square.cell(cell.x, cell.y) = 0;
        if (row == column || max(row, column) >= square.n) continue;
        if (const int at = atomicAdd(&count, 1); at < MOST_PAIRS) near[at] = cell.x * SIDE + cell.y;
    }
    __syncthreads();
    if (count > MOST_PAIRS) return false;

    for (int first = 4 * threadIdx.y; first < count; first += 4 * Square::WARPS) {
        const int at = first + threadIdx.x / 8, cell = near[min(at, count - 1)];
        const float squared = team_square<Square::DIMS>(square.points + square.start_of(cell / SIDE),
                                                        square.points + square.start_of(SIDE + cell % SIDE));
        if (at < count && threadIdx.x % 8 == 0) square.cell(cell / SIDE, cell % SIDE) = squared;
    }
    __syncthreads();
    return true;
}

// Leaves the squared distances in the square's cells.
template <class Square>
__device__ void measure_square(const Square& square) {
#if FAST_DOUBLES
    if constexpr (Square::GRAM) {
        if (gram_square(square)) return;
    }
#endif
    square.subtract();
}

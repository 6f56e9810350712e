// `tuned` for matrices whose rows start inside a sector, with too many coordinates to subtract at the speed of the
// stores. Measuring each pair twice on f64 tensor cores costs less than aligning a mirror image.
#include "../common/doubles.cuh"
#include "quads.cuh"

// The points as tensor cores take them: four lanes share a point, and each has two coordinates of every eight.
template <int D>
struct Operands {
    static constexpr int STEPS = ceil_div(D, 8);
    static constexpr int RUN = D % 4 == 0 && STEPS % 2 == 0 ? 4 : D % 2 == 0 ? 2 : 1;
    struct alignas(4 * RUN) Run {
        float values[RUN];
    };

    const float* __restrict__ points;
    int n;

    // Points past either end repeat it.
    __device__ Run run(int point, int axis) const {
        return *reinterpret_cast<const Run*>(points + unsigned(min(max(point, 0), n - 1) * D) + axis);
    }

    // Leaves this lane's share of the point, less the point `centre`, and returns the squared norm.
    __device__ double load(double2 (&share)[STEPS], int point, int centre) const {
        double norm = 0;
#pragma unroll
        for (int index = 0; index < 2 * STEPS; index += RUN) {
            const int axis = 4 * index + threadIdx.x % 4 * RUN;
            const bool is_read = 4 * (index + RUN) <= D || axis < D;
            const Run own = is_read ? run(point, axis) : Run{}, origin = is_read ? run(centre, axis) : Run{};
#pragma unroll
            for (int part = 0; part < RUN; ++part) {
                const double value = double(own.values[part]) - double(origin.values[part]);
                ((index + part) % 2 ? share[(index + part) / 2].y : share[(index + part) / 2].x) = value;
                norm = fma(value, value, norm);
            }
        }
        return warp_sum<4>(norm);
    }

    // Four columns from `left`, of `row` and then of the row eight below.
    __device__ void subtract(float (&squares)[8], int row, int left) const {
        constexpr int UNROLLED = FAST_DOUBLES ? 1 : D;  // where every tile subtracts, the columns stay in registers
        for (float& square : squares) square = 0;
#pragma unroll UNROLLED
        for (int axis = 0; axis < D; axis += RUN) {
#pragma unroll
            for (int cell = 0; cell < 8; ++cell) {
                const Run x = run(row + cell / 4 * 8, axis), y = run(left + cell % 4, axis);
                for (int part = 0; part < RUN; ++part)
                    squares[cell] += (x.values[part] - y.values[part]) * (x.values[part] - y.values[part]);
            }
        }
    }
};

// A block takes `tiles` tiles of eight rows, at most TILES, and each of its warps 32 columns. A lane keeps its share of
// four columns in registers, and measures them against two rows of a tile.
template <int D, int TILES, int WARPS, int BLOCKS>
__global__ void __launch_bounds__(32 * WARPS, FAST_DOUBLES ? BLOCKS : 1)
    streaming_gram(float* __restrict__ distances, const float* __restrict__ points, int n, int tiles) {
    const Operands<D> operands = {points, n};
    const int team = threadIdx.x / 4, own = threadIdx.x % 4 * 2, top = first_row(8 * tiles);
    const int left = first_column(distances, n, top, (blockIdx.x * WARPS + threadIdx.y) * 8 + team);
    tiles = min(tiles, ceil_div(n - top, 64));

#if FAST_DOUBLES
    constexpr int STEPS = Operands<D>::STEPS;
    __shared__ double2 rows[TILES][STEPS][32];
    __shared__ __align__(16) double row_norms[TILES][8];
    double2 share[STEPS], columns[STEPS][4];
    double column_norms[4];
    // The origin is the block's first row, so that a shifted cloud costs no digits and an outlier slows few blocks.
#pragma unroll
    for (int turn = 0; turn < TILES; turn += WARPS) {
        const int tile = turn + threadIdx.y;
        row_norms[tile][team] = operands.load(share, top + 64 * tile + 8 * team, top);
        for (int step = 0; step < STEPS; ++step)
            rows[tile][step][threadIdx.x] = {-2 * share[step].x, -2 * share[step].y};
    }
    float limit = 0;
#pragma unroll
    for (int cell = 0; cell < 4; ++cell) {
        column_norms[cell] = operands.load(share, left + cell, top);
        for (int step = 0; step < STEPS; ++step) columns[step][cell] = share[step];
        // A row that is near a column has its norm.
        limit = fmaxf(limit, 2 * NEARNESS<D> * column_norms[cell]);
    }
    __syncthreads();
#endif
    if (left - 4 * team >= n) return;

#pragma unroll 1
    for (int tile = 0; tile < tiles; ++tile) {
        const int row = top + 64 * tile + 8 * own;
        float squares[8];
        bool is_sure = FAST_DOUBLES;
#if FAST_DOUBLES
        double sums[8];
        for (int cell = 0; cell < 8; ++cell) sums[cell] = row_norms[tile][own + cell / 4] + column_norms[cell % 4];
#pragma unroll
        for (int product = 0; product < 2 * STEPS; ++product) {
            const int step = product / 2, cell = product % 2 * 2;
            multiply_add_f64(sums + cell, sums + cell + 1, columns[step] + cell, rows[tile][step][threadIdx.x]);
        }
        for (int cell = 0; cell < 8; ++cell) squares[cell] = sums[cell], is_sure &= squares[cell] >= limit;
#endif
        if (!is_sure) operands.subtract(squares, row, left);
        store_roots(distances, n, row, left, squares);
        store_roots(distances, n, row + 8, left, squares + 4);
    }
}

// A square of distances that one block measures straight from the points. It suits few points or few coordinates,
// where the preparation of encode.cu would not pay. A warp takes 32 x 32 pairs, and a share of the coordinates.
#pragma once
#include "math.cuh"

// Starts to copy COUNT floats to shared memory, or zeros if they are not `present`.
template <int COUNT>
__device__ void start_copy(float* target, const float* source, bool present) {
#if __CUDA_ARCH__ >= 800 && !PORTABLE
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(unsigned(__cvta_generic_to_shared(target))),
                 "l"(source), "n"(4 * COUNT), "r"(present ? 4 * COUNT : 0));
#else
    for (int index = 0; index < COUNT; ++index) target[index] = present ? __ldg(source + index) : 0;
#endif
}

__device__ inline void finish_copies() {
#if __CUDA_ARCH__ >= 800 && !PORTABLE
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
}

// The grid has a block for each square on or above the diagonal. Slots 0 to SIDE - 1 are its rows, and the rest its
// columns. A run is four coordinates.
template <int D, int SIDE_, int SHARES_, bool GRAM_>
struct Square {
    static constexpr bool GRAM = GRAM_;
    static constexpr int DIMS = D, SIDE = SIDE_, SHARES = SHARES_;
    static constexpr int ACROSS = SIDE / 32, WARPS = ACROSS * ACROSS * SHARES, THREADS = 32 * WARPS;
    static constexpr int CELLS = SIDE * SIDE / THREADS;
    static constexpr int CHUNK = D <= 16 ? 16 : D <= 32 || SIDE > 32 || SHARES < 4 ? 32 : 64, RUNS = CHUNK / 4;

    // CHUNK coordinates of every slot.
    struct Tile {
        float4 runs[2 * SIDE * (RUNS + 1) + SIDE / 4];

        __device__ static int start(int slot) { return slot * (RUNS + 1) + slot / 8; }

        // A constant `further` costs no instruction. It is a multiple of 8, or stays within the slot's eight.
        __device__ float4& at(int slot, int run, int further = 0) {
            return (runs + (start(slot) + run))[start(further)];
        }
    };

    // What each share of the coordinates adds to each pair.
    template <class Sum, int ROWS = SIDE>
    struct Shares {
        Sum cells[SHARES][ROWS][SIDE + 1];

        __device__ void put(const Sum (&sums)[4][8]) {
#pragma unroll
            for (int cell = 0; cell < 32; ++cell)
                cells[share()][row(cell / 8)][column(cell % 8)] = sums[cell / 8][cell % 8];
            __syncthreads();
        }

        __device__ Sum sum(int i, int j) const {
            Sum sum = cells[0][i][j];
            for (int share = 1; share < SHARES; ++share) sum += cells[share][i][j];
            return sum;
        }
    };

    union Memory {
        Tile tiles[D > CHUNK ? 2 : 1];
        Shares<float> squares;
        Shares<double, GRAM ? SIDE : 1> dots;
    };

    Memory& memory;
    const float* points;
    const int* order;  // each place's point; without it, they keep their order
    int n, top, left;

    __device__ Square(Memory& memory, const float* points, const int* order, int n)
        : memory(memory), points(points), order(order), n(n) {
        // The root is close enough for a million blocks.
        const int column = (int(fast_sqrt(8 * blockIdx.x + 5)) - 1) / 2;
        top = (blockIdx.x - column * (column + 1) / 2) * SIDE, left = column * SIDE;
    }

    __device__ int place(int slot) const { return slot < SIDE ? top + slot : left + slot - SIDE; }

    // Where a slot's point starts in `points`. Places past the end repeat the last.
    __device__ unsigned start_of(int slot) const {
        const int kept = min(place(slot), n - 1);
        return (order ? __ldg(order + kept) : kept) * D;
    }

    __device__ static int share() { return SHARES == 1 ? 0 : threadIdx.y / (ACROSS * ACROSS); }

    // A lane sums 4 x 8 pairs, in an order that suits tensor cores and spares shared memory any bank conflict.
    __device__ static int row(int i) {
        return threadIdx.y / ACROSS % ACROSS * 32 + threadIdx.x / 8 + (threadIdx.x & 4) + 8 * i;
    }
    __device__ static int column(int j, int team = threadIdx.x % 4) { return threadIdx.y % ACROSS * 32 + 8 * team + j; }

    // The row and column of a thread's cells of the whole square, with a warp's lanes along a row.
    __device__ static int2 nth(int cell) {
        return make_int2(cell / ACROSS * WARPS + threadIdx.y, cell % ACROSS * 32 + threadIdx.x);
    }

    template <class Visit>
    __device__ static void each(Visit visit) {
#pragma unroll
        for (int cell = 0; cell < CELLS; ++cell) visit(nth(cell).x, nth(cell).y, cell);
    }

    // Calls `visit(tile, run)` for this warp's share of the runs, STEP at a time, while the next tile comes.
    template <int STEP, class Visit>
    __device__ void each_run(Visit visit) const {
        // A team of lanes copies one slot at a time. Long points take wide teams, which touch the fewest cache lines.
        // Each team then has too many slots for registers, so their starts wait in shared memory.
        constexpr int UNIT = D % 4 == 0 ? 4 : D % 2 == 0 ? 2 : 1;
        constexpr bool LONG = D > (UNIT == 4 ? 64 : 32);
        constexpr int LANES = !LONG ? RUNS : CHUNK / UNIT < 32 ? CHUNK / UNIT : 32;
        constexpr int SLOTS = 2 * SIDE * LANES / THREADS, APART = LONG ? 1 : THREADS / LANES;
        static_assert(LONG || APART % 8 == 0, "too few warps for so many coordinates");
        int first = (threadIdx.y * 32 + threadIdx.x) / LANES * (LONG ? SLOTS : 1), lane = threadIdx.x % LANES;
        __shared__ __align__(16) unsigned starts[2 * SIDE];
        if (LONG) {
            asm volatile("" : "+r"(lane));  // or the compiler spills every address to keep it for a second call
            for (int slot = lane; slot < SLOTS; slot += LANES) starts[first + slot] = start_of(first + slot);
            __syncwarp();
        }
        const auto fetch = [&](int chunk) {
            unsigned sources[SLOTS];  // read first, since a load between two copies stalls them
            for (int slot = 0; slot < SLOTS; ++slot)
                sources[slot] = LONG ? starts[first + slot] : start_of(first + slot * APART);
#pragma unroll
            for (int copy = 0; copy < SLOTS * CHUNK / (LANES * UNIT); ++copy) {
                const int slot = copy % SLOTS, skipped = copy / SLOTS * LANES * UNIT;
                const int axis = chunk * CHUNK + lane * UNIT;
                start_copy<UNIT>(&memory.tiles[chunk % 2].at(first, 0, slot * APART).x + lane * UNIT + skipped,
                                 points + (sources[slot] + axis) + skipped, D % CHUNK == 0 || axis + skipped < D);
            }
        };

        fetch(0);
#pragma unroll 1
        for (int chunk = 0; chunk * CHUNK < D; ++chunk) {
            finish_copies();
            if ((chunk + 1) * CHUNK < D) fetch(chunk + 1);
            const int runs = min(RUNS, ceil_div(D, 4) - chunk * RUNS);
#pragma unroll 1
            for (int run = STEP * share(); run < runs; run += STEP * SHARES) visit(memory.tiles[chunk % 2], run);
        }
        __syncthreads();
    }

    // Where the result is left.
    __device__ float& cell(int i, int j) const { return memory.squares.cells[0][i][j]; }

    __device__ void subtract() const {
        float sums[4][8] = {};
        each_run<1>([&](Tile& tile, int run) {
#pragma unroll
            for (int cell = 0; cell < 32; ++cell) {
                float& sum = sums[cell % 4][cell / 4];
                sum = add_squares(sum, tile.at(row(0), run, cell % 4 * 8), tile.at(SIDE + column(0), run, cell / 4));
            }
        });
        memory.squares.put(sums);
        if (SHARES == 1) return;
        each([&](int i, int j, int) { cell(i, j) = memory.squares.sum(i, j); });
        __syncthreads();
    }
};

// Squared distances of a patch on tensor cores, in the units of `Frame::scale`. See encoded.cuh for the formula.
// Operands come straight from the L1 cache in the order that registers need, so warps never wait for each other.
#pragma once
#include "halves.cuh"
#include "repair.cuh"

// Tensor cores truncate as they add, by more the larger the sum so far. So each step starts from zero and is added
// by an ordinary, rounded addition. CHAINED saves that addition for a larger error, which suits one step only.
template <int D, bool CHAINED = false>
class Gram {
  public:
    using Points = Encoded<D>;

    // What a patch needs first. Fetching it a patch ahead hides the wait.
    struct Columns {
        uint4 operands[4];
        float offsets[8];
        Note note;
    };

    __device__ Gram(const Points& encoded, int top) : encoded(encoded), top(top) {
        const Note upper = *encoded.group_note(top), lower = *encoded.group_note(top + GROUP);
        note = {uniform(upper.pivot == lower.pivot || lower.limit < 0 ? upper.pivot : MIXED), 0};
        Note rows[8];
        for (int i = 0; i < 8; i += 4) load_notes(rows + i, encoded.notes + (top + row_of(i)));
        for (const Note& row : rows) note.limit = fmaxf(note.limit, row.limit);
        load_first_step();
    }

    __device__ Columns fetch(int left) const {
        Columns columns;
        const int2 bits = __ldg(reinterpret_cast<const int2*>(encoded.group_note(left)));
        columns.note = {bits.x, __int_as_float(bits.y)};
        load_columns(columns.operands, left, 0);
        load_offsets(columns.offsets, max(note.pivot, 0), left + column_of(0), across(4));
        return columns;
    }

    // Measuring with no branch lets the compiler weave the products into the caller's own arithmetic. It assumes
    // that the columns keep one pivot and that no pair is near, and tells afterwards whether that held.
    static constexpr bool GUESSES = Points::STEPS == 1;

    struct Assumption {
        int pivot;
        float offsets[8];
    };

    __device__ bool assume(Assumption& assumed, const Columns& columns) const {
        assumed.pivot = columns.note.pivot;
        load_offsets(assumed.offsets, max(assumed.pivot, 0), top + row_of(0), down(4));
        return __all_sync(WHOLE_WARP, note.pivot != MIXED && assumed.pivot != MIXED);
    }

    __device__ bool guess(Cells& squares, const Columns& columns, const Assumption& assumed) const {
        each_cell([&](int i, int j) { squares[i][j] = assumed.offsets[i] + columns.offsets[j]; });
#pragma unroll
        for (int band = 0; band < 4; ++band) {
            add_products(squares[2 * band], squares[2 * band + 1], high[band], low[band], columns.operands);
        }
        return !may_be_near(squares, columns) & (columns.note.pivot == assumed.pivot);
    }

    // Returns whether any pair came near its limit.
    __device__ bool measure(Cells& squares, int left, Columns& columns) {
        set_to_offsets(squares, left, columns);
#pragma unroll UNROLLED
        for (int step = 0; step < STEPS; ++step) {
            uint4 next[4];
            if (STEPS > 1) load_columns(next, left, min(step + 1, STEPS - 1));
#pragma unroll
            for (int band = 0; band < 4; ++band) {
                add_products(squares[2 * band], squares[2 * band + 1], high[band], low[band], columns.operands);
                if (STEPS > 1) load_rows(band, step + 1 < STEPS ? step + 1 : 0);
            }
            for (int index = 0; index < 4 && STEPS > 1; ++index) columns.operands[index] = next[index];
        }
        if (!__any_sync(WHOLE_WARP, may_be_near(squares, columns))) return false;
        Repair<D>{encoded, top, left}.apply(squares);
        load_first_step();
        return true;
    }

  private:
    static constexpr int STEPS = Points::STEPS;
    static constexpr int UNROLLED = STEPS > 8 ? 2 : 1;  // two steps need the registers of two blocks a multiprocessor

    const Points& encoded;
    int top;
    Note note;              // the patch's pivot, and the largest limit of this lane's rows
    uint4 high[4], low[4];  // the coming step of the rows, in bands of 16

    __device__ void load_rows(int band, int step) {
        const uint4* source = encoded.as_rows + (encoded.operands(top, step) + threadIdx.x);
        source += encoded.operands(band / 2 * GROUP, 0) + band % 2 * 64;
        high[band] = load_afresh(source), low[band] = load_afresh(source + 32);
    }

    // A repair ends with this, so that it may use the rows' registers.
    __device__ void load_first_step() {
#pragma unroll
        for (int band = 0; band < 4; ++band) load_rows(band, 0);
    }

    __device__ void load_columns(uint4 (&operands)[4], int left, int step) const {
        const uint4* source = encoded.as_columns + (encoded.operands(left, step) + threadIdx.x);
        for (int index = 0; index < 4; ++index) operands[index] = __ldg(source + 32 * index);
    }

    __device__ void load_offsets(float (&offsets)[8], int pivot, int place, int apart) const {
        const float* source = encoded.offset(pivot, place);
        load_run(offsets, source), load_run(offsets + 4, source + apart);
    }

    __device__ void set_to_offsets(Cells& squares, int left, const Columns& columns) const {
        if (Assumption assumed; assume(assumed, columns)) {
            each_cell([&](int i, int j) { squares[i][j] = assumed.offsets[i] + columns.offsets[j]; });
        } else {
            each_cell([&](int i, int j) { squares[i][j] = 0; });
#pragma unroll 1
            for (int quarter = 0; quarter < 4; ++quarter)
                look_up_offsets(squares, left, quarter / 2 * 4, quarter % 2 * 4);
        }
    }

    // The 4 x 4 cells from [first_i][first_j], each with its own two pivots. More at once would spill registers.
    __device__ void look_up_offsets(Cells& squares, int left, int first_i, int first_j) const {
        const int row = top + row_of(first_i), column = left + column_of(first_j);
        Note rows[4], columns[4];
        load_notes(rows, encoded.notes + row), load_notes(columns, encoded.notes + column);
        float to_columns[4][4], to_rows[4][4];
#pragma unroll
        for (int index = 0; index < 4; ++index) {
            load_run(to_columns[index], encoded.offset(columns[index].pivot, row));
            load_run(to_rows[index], encoded.offset(rows[index].pivot, column));
        }
        each_cell([&](int i, int j) {
            if (i / 4 * 4 == first_i && j / 4 * 4 == first_j)
                squares[i][j] = to_columns[j % 4][i % 4] + to_rows[i % 4][j % 4];
        });
    }

    // Three products of halves; low times low is below the rounding error. The order keeps the sum small for longest.
    __device__ static void add_products(float (&upper)[8], float (&lower)[8], uint4 high, uint4 low,
                                        const uint4 (&columns)[4]) {
#pragma unroll
        for (int j = 0; j < 8; j += 2) {
            const uint4 column = columns[j / 2];
            if (CHAINED) {
                float4 sums = {upper[j], upper[j + 1], lower[j], lower[j + 1]};
                multiply_add(sums, high, column.x, column.y);
                multiply_add(sums, high, column.z, column.w);
                multiply_add(sums, low, column.x, column.y);
                upper[j] = sums.x, upper[j + 1] = sums.y, lower[j] = sums.z, lower[j + 1] = sums.w;
            } else {
                float4 sums = {};
                multiply_add(sums, low, column.x, column.y);
                multiply_add(sums, high, column.z, column.w);
                multiply_add(sums, high, column.x, column.y);
                upper[j] += sums.x, upper[j + 1] += sums.y, lower[j] += sums.z, lower[j + 1] += sums.w;
            }
        }
    }

    // Compared as integers, which Hopper takes three at a time. A negative square still comes out negative.
    __device__ bool may_be_near(const Cells& squares, const Columns& columns) const {
        int least[2] = {0x7f800000, 0x7f800000};
        each_cell([&](int i, int j) {
            if (j % 2 == 0)
                least[i % 2] = min(least[i % 2], min(__float_as_int(squares[i][j]), __float_as_int(squares[i][j + 1])));
        });
        return __int_as_float(min(least[0], least[1])) < note.limit + columns.note.limit;
    }
};

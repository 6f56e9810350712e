// Recomputes by subtraction the pairs of a patch that are too near for the Gram form.
#pragma once
#include "encoded.cuh"
#include "patch.cuh"

// The notes of a run of four places.
__device__ inline void load_notes(Note* notes, const Note* source) {
#pragma unroll
    for (int index = 0; index < 4; index += 2) {
        const uint4 bits = load_afresh(source + index);
        notes[index] = {int(bits.x), __uint_as_float(bits.y)},
        notes[index + 1] = {int(bits.z), __uint_as_float(bits.w)};
    }
}

template <int D>
struct Repair {
    static constexpr int RUNS = ceil_div(D, 4);
    // Beyond this many pairs the whole patch costs less, since its loads serve eight cells each.
    static constexpr int MOST_PAIRS = D <= 32 ? 32 : 96;

    const Encoded<D>& encoded;
    int top, left;

    __device__ void apply(Cells& squares) const {
        const float scale = __ldg(&encoded.frame->scale);
        unsigned long long pending = near_cells(squares);
        if (!__any_sync(WHOLE_WARP, pending != 0)) return;
        if (uniform(warp_sum(__popcll(pending))) > MOST_PAIRS) return whole_patch(squares, scale);
#pragma unroll 1
        for (unsigned asking; (asking = __ballot_sync(WHOLE_WARP, pending != 0)) != 0; pending &= pending - 1) {
            const int cell = __ffsll(pending) - 1, valid = max(cell, 0);
            const float square =
                one_pair_a_lane(asking, top + row_of(valid / 8), left + column_of(valid % 8)) * scale * scale;
            each_cell([&](int i, int j) { squares[i][j] = cell == 8 * i + j ? square : squares[i][j]; });
        }
    }

  private:
    __device__ const float4* point(int place) const {
        return reinterpret_cast<const float4*>(encoded.plain + size_t(place) * Encoded<D>::WIDTH);
    }

    // A bit for each cell to recompute. The diagonal needs no arithmetic.
    __device__ unsigned long long near_cells(Cells& squares) const {
        Note rows[8], columns[8];
        for (int run = 0; run < 8; run += 4) {
            load_notes(rows + run, encoded.notes + (top + row_of(run)));
            load_notes(columns + run, encoded.notes + (left + column_of(run)));
        }
        unsigned long long near = 0;
        each_cell([&](int i, int j) {
            if (squares[i][j] < rows[i].limit + columns[j].limit) near |= 1ull << (8 * i + j);
        });
        if (left >= top && left < top + PATCH_ROWS) {
            each_cell([&](int i, int j) {
                if (i % 4 == j % 4 && top + row_of(i) == left + column_of(j))
                    squares[i][j] = 0, near &= ~(1ull << (8 * i + j));
            });
        }
        return near;
    }

    // Teams of eight lanes serve the lanes in `asking`, four at a time.
    __device__ float one_pair_a_lane(unsigned asking, int row, int column) const {
        const int lane = threadIdx.x, turn = __popc(asking & ((1u << lane) - 1));
        float result = 0;
#pragma unroll 1
        for (int served = 0; asking != 0; served += 4) {
            int client = 0;
            for (int team = 0; team < 4; ++team, asking &= asking - 1) {
                if (team == lane / 8) client = max(__ffs(asking) - 1, 0);
            }
            const float4 *x = point(__shfl_sync(WHOLE_WARP, row, client)),
                         *y = point(__shfl_sync(WHOLE_WARP, column, client));
            const float square = __shfl_sync(WHOLE_WARP, team_square<4 * RUNS>(&x->x, &y->x), turn % 4 * 8);
            if (turn >= served) result = square;
        }
        return result;
    }

    __device__ void whole_patch(Cells& squares, float scale) const {
        each_cell([&](int i, int j) { squares[i][j] = 0; });
#pragma unroll
        for (int first = 0; first < 8; first += 4) {
            const float4 *rows = point(top + row_of(0)), *columns = point(left + column_of(first));
            constexpr int PITCH = Encoded<D>::WIDTH / 4;
#pragma unroll 1
            for (int run = 0; run < RUNS; ++run, ++rows, ++columns) {
                each_cell([&](int i, int j) {
                    if (j >= 4) return;
                    float& square = squares[i][first + j];
                    square = add_squares(square, __ldg(rows + down(i) * PITCH), __ldg(columns + j * PITCH));
                });
            }
        }
        each_cell([&](int i, int j) { squares[i][j] = squares[i][j] * scale * scale; });
    }
};

// `tuned` for many or small clusters, where a total for each point and cluster would not fit or not pay. Each pair
// is measured twice, but a warp sees all but the largest clusters whole, and keeps only the nearest.
#include "../common/gram.cuh"
#include "arrangement.cuh"
#include "direct.cuh"
#include "problem.cuh"

constexpr int WHOLE = -1;  // in place of a line, for a cluster that is not split

struct Means {
    float within;      // negative in a one-point cluster
    unsigned nearest;  // the bits inverted, so that the largest wins and cleared memory means none
};

// What the warps find. A cluster of more than `piece` points would keep one warp busy long after the rest, so several
// share it and add to a table. Only one such cluster can start in any `piece` places, which gives it its line.
struct Findings {
    Means* means;  // a place each, and then the table
    int piece;     // at least `span`, and at least n / 32

    __device__ int line_of(Cluster cluster) const { return cluster.size > piece ? cluster.start / piece : WHOLE; }
    __device__ double* total(const Arrangement& sorted, int line, int row) const {
        return reinterpret_cast<double*>(means) + (size_t(line + 1) * sorted.places + row);
    }
};

// Where one warp's columns end and the next one's start, and the line of the cluster that this splits.
struct Border {
    int place, line;
};

// The first border from `place` on.
__device__ inline Border next_border(const Arrangement& sorted, const Findings& found, int place, int n) {
    if (place >= n) return {n, WHOLE};
    const Cluster cluster = sorted.clusters[sorted.labels[place]];
    const int line = cluster.start == place ? WHOLE : found.line_of(cluster);
    return {cluster.start == place || line != WHOLE ? place : cluster.end(), line};
}

// The split clusters at either end of a warp's columns. They wait in shared memory, since registers are short.
struct Parts {
    int first_line, last_line;
    bool is_in_first;
    float first_totals[2];
};

// The rows' totals over columns `from` to `to` of the patch, as `sum_rows` leaves them.
__device__ inline void sum_between(float (&sums)[8], const Cells& distances, int from, int to) {
    float weights[8];
    for (int j = 0; j < 8; ++j) weights[j] = column_of(j) >= from && column_of(j) < to;
    each_cell([&](int i, int j) {
        sums[i] = j == 0 ? distances[i][j] * weights[j] : fmaf(distances[i][j], weights[j], sums[i]);
    });
    sum_rows(sums);
}

// A block takes 64 rows, and each of its warps about `span` columns, a multiple of 32.
template <class Engine, int BLOCKS>
__global__ void __launch_bounds__(32 * BLOCK_WARPS, BLOCKS)
    one_way(Findings found, const __grid_constant__ typename Engine::Points points, Arrangement sorted, int n,
            int span) {
    const int top = blockIdx.x * PATCH_ROWS, share = blockIdx.y * BLOCK_WARPS + threadIdx.y;
    const Border first = next_border(sorted, found, share * span, n);
    const Border second = next_border(sorted, found, (share + 1) * span, n);
    const int end = uniform(second.place);
    int start = uniform(first.place);
    if (top >= n || start >= end) return;

    __shared__ Parts waiting[32 * BLOCK_WARPS];
    volatile Parts& parts = waiting[threadIdx.y * 32 + threadIdx.x];
    parts.first_line = first.line, parts.last_line = second.line, parts.is_in_first = first.line != WHOLE;
    parts.first_totals[0] = parts.first_totals[1] = 0;

    // Whether the lane's column is the last of its cluster.
    const auto is_last = [&](int left) {
        const int place = left + threadIdx.x;
        return place + 1 >= n || __ldg(sorted.labels + place) != __ldg(sorted.labels + place + 1);
    };
    int left = start / PATCH_COLUMNS * PATCH_COLUMNS;
    Engine engine(points, top);
    auto columns = engine.fetch(left);
    Total totals[2] = {};
    unsigned nearest[2] = {};

    for (; left < end; left += PATCH_COLUMNS) {
        const bool last = is_last(left);
        Cells cells;
        engine.measure(cells, left, columns);
        columns = engine.fetch(left + PATCH_COLUMNS < end ? left + PATCH_COLUMNS : left);
        each_cell([&](int i, int j) { cells[i][j] = fast_sqrt(cells[i][j]); });

        const unsigned lasts = __ballot_sync(WHOLE_WARP, last);
        for (int from = max(start - left, 0), to; from < min(end - left, PATCH_COLUMNS); from = to) {
            const bool ends_here = lasts >> from != 0;
            to = ends_here ? from + __ffs(lasts >> from) : PATCH_COLUMNS;
            float sums[8];
            sum_between(sums, cells, from, to);
            for (int entry = 0; entry < 2; ++entry) totals[entry].add(sums[entry]);
            if (!ends_here) break;

            const int size = left + to - start;
            const bool is_part = parts.is_in_first;
            for (int entry = 0; entry < 2; ++entry) {
                const int row = top + summed_row(entry);
                if (is_part) {
                    parts.first_totals[entry] = totals[entry].sum, parts.is_in_first = false;
                } else if (unsigned(row - start) < size) {
                    found.means[row].within = size > 1 ? __fdividef(totals[entry].sum, size - 1) : -1;
                } else {
                    nearest[entry] = max(nearest[entry], ~__float_as_uint(__fdividef(totals[entry].sum, size)));
                }
                totals[entry] = {};
            }
            start += size;
        }
    }
    for (int entry = 0; entry < 2; ++entry) {
        const int row = top + summed_row(entry);
        atomicMax(&found.means[row].nearest, nearest[entry]);
        if (parts.first_line != WHOLE) atomicAdd(found.total(sorted, parts.first_line, row), parts.first_totals[entry]);
        if (parts.last_line != WHOLE) atomicAdd(found.total(sorted, parts.last_line, row), totals[entry].sum);
    }
}

__global__ void score_means(float* scores, Findings found, Arrangement sorted, int n) {
    const int place = min(blockIdx.x * blockDim.x + threadIdx.x, n - 1), lane = threadIdx.x % 32;
    const Means means = found.means[place];
    const int point = sorted.order[place];
    Score<float> score = {means.within, means.nearest == 0 ? -1 : __uint_as_float(~means.nearest)};

    // Each lane looks for one line's cluster, which would hold the last place of the line's piece.
    const Cluster seen = sorted.clusters[sorted.labels[min((lane + 1ll) * found.piece, 1ll * n) - 1]];
    for (unsigned lines = __ballot_sync(WHOLE_WARP, found.line_of(seen) == lane); lines != 0; lines &= lines - 1) {
        const int line = __ffs(lines) - 1;
        const int start = __shfl_sync(WHOLE_WARP, seen.start, line), size = __shfl_sync(WHOLE_WARP, seen.size, line);
        score.add_cluster(*found.total(sorted, line, place), size, unsigned(place - start) < size);
    }
    if (blockIdx.x * blockDim.x + threadIdx.x < n) scores[point] = score.value();
}

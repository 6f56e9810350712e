// `tuned` for many or small clusters, where a total for each point and cluster would not fit or not pay. Each pair
// is measured twice, but a warp sees whole clusters and keeps only the nearest: no padding and no table.
#include "../common/gram.cuh"
#include "arrangement.cuh"
#include "direct.cuh"
#include "problem.cuh"

struct Means {
    float within;      // negative in a one-point cluster
    unsigned nearest;  // the bits inverted, so that the largest wins and cleared memory means none
};

// The first place from `place` on where a cluster starts, or n.
__device__ inline int next_start(const Arrangement& sorted, int place, int n) {
    if (place >= n) return n;
    const Cluster cluster = sorted.clusters[sorted.labels[place]];
    return cluster.start == place ? place : cluster.end();
}

// The rows' totals over columns `from` to `to` of the patch, as `sum_rows` leaves them.
__device__ inline void sum_between(float (&sums)[8], const Cells& distances, int from, int to) {
    float weights[8];
    for (int j = 0; j < 8; ++j) weights[j] = column_of(j) >= from && column_of(j) < to;
    each_cell([&](int i, int j) {
        sums[i] = j == 0 ? distances[i][j] * weights[j] : fmaf(distances[i][j], weights[j], sums[i]);
    });
    sum_rows(sums);
}

// A block takes 64 rows, and each of its warps the clusters that start within `span` columns.
template <class Engine, int BLOCKS>
__global__ void __launch_bounds__(32 * BLOCK_WARPS, BLOCKS)
    one_way(Means* means, const __grid_constant__ typename Engine::Points points, Arrangement sorted, int n, int span) {
    const int top = blockIdx.x * PATCH_ROWS, share = blockIdx.y * BLOCK_WARPS + threadIdx.y;
    const int end = uniform(next_start(sorted, (share + 1) * span, n));
    int start = uniform(next_start(sorted, share * span, n));
    if (top >= n || start >= end) return;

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
            for (int entry = 0; entry < 2; ++entry) {
                const int row = top + summed_row(entry);
                if (unsigned(row - start) < size) {
                    means[row].within = size > 1 ? __fdividef(totals[entry].sum, size - 1) : -1;
                } else {
                    nearest[entry] = max(nearest[entry], ~__float_as_uint(__fdividef(totals[entry].sum, size)));
                }
                totals[entry] = {};
            }
            start += size;
        }
    }
    for (int entry = 0; entry < 2; ++entry) atomicMax(&means[top + summed_row(entry)].nearest, nearest[entry]);
}

__global__ void score_means(float* scores, const Means* means, const int* order, int n) {
    const int place = blockIdx.x * blockDim.x + threadIdx.x;
    if (place >= n) return;
    const Means found = means[place];
    scores[order[place]] =
        Score<float>{found.within, found.nearest == 0 ? -1 : __uint_as_float(~found.nearest)}.value();
}

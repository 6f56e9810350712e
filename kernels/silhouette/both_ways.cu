// `tuned` for large clusters: each pair is measured once, and added to a total of each of its two points.
// Clusters start at multiples of 64, so a patch has one cluster down and one across.
#include "../common/gram.cuh"
#include "arrangement.cuh"
#include "centred.cuh"
#include "problem.cuh"

__device__ inline void clear_padding(Cells& squares, int height, int width) {
    float rows[8], columns[8];
    for (int index = 0; index < 8; ++index) {
        rows[index] = down(index) < height - row_of(0), columns[index] = across(index) < width - column_of(0);
    }
    each_cell([&](int i, int j) { squares[i][j] = squares[i][j] * rows[i] * columns[j]; });
}

// A lane's sums of distances, by row and by column.
struct Sums {
    float rows[8], columns[8];
};

__device__ inline Sums sum_roots(const Cells& squares) {
    Sums sums = {};
    each_cell([&](int j, int i) {
        const float distance = fast_sqrt(squares[i][j]);
        sums.rows[i] = j == 0 ? distance : sums.rows[i] + distance;
        sums.columns[j] = i == 0 ? distance : sums.columns[j] + distance;
    });
    return sums;
}

// One warp's way along its 64 rows.
template <class Engine>
struct Walk {
    Engine engine;
    double* totals;   // of the rows' cluster, at this lane's summed column
    int top, height;  // the first row, and the points from there to its cluster's end
    int left;         // the next patch
    float row_sums[8];

    // Goes on to column `stop`, adding to the columns' totals and to `row_sums`.
    __device__ void to(int stop) {
        bool calm = true;
        while (left < stop) {
            if constexpr (Engine::GUESSES) {
                if (calm && height >= PATCH_ROWS && left >= top + PATCH_ROWS) run(stop - PATCH_COLUMNS);
            }
            if (left < stop) calm = step(stop - left);
        }
    }

  private:
    __device__ void add_to_columns(int first, float (&sums)[8]) const {
        sum_columns(sums);
        atomicAdd(totals + first, double(sums[0]));
    }

    // Whole patches up to the one at `last`, for as long as the engine guesses right. The loop is one run of
    // instructions, and a patch's column sums wait for the next, so that the roots hide the rest of the work.
    // Columns are not fetched ahead: the compiler would put off every root until it had done with the old ones.
    __device__ void run(int last) {
        typename Engine::Assumption assumed;
        if (left > last || !engine.assume(assumed, engine.fetch(left))) return;
        Sums sums = {};
        int summed = left;
        bool right = true;
        while (left <= last && right) {
            add_to_columns(summed, sums.columns);
            Cells squares;
            const bool held = engine.guess(squares, engine.fetch(left), assumed);
            sums = sum_roots(squares), summed = left;
            right = __all_sync(WHOLE_WARP, held);
            for (int i = 0; i < 8; ++i) row_sums[i] = right ? row_sums[i] + sums.rows[i] : row_sums[i];
            left += right ? STRIDE : 0;
        }
        if (right) add_to_columns(summed, sums.columns);
    }

    // Any one patch. Returns whether a guess is worth trying on the next.
    __device__ bool step(int width) {
        Cells squares;
        auto columns = engine.fetch(left);
        const bool near = engine.measure(squares, left, columns);
        if (height < PATCH_ROWS || width < PATCH_COLUMNS) clear_padding(squares, height, width);
        Sums sums = sum_roots(squares);
        for (int i = 0; i < 8; ++i) row_sums[i] += sums.rows[i];
        // A patch on the diagonal holds both orders of its pairs, and its rows count them.
        if (left >= top + PATCH_ROWS) add_to_columns(left, sums.columns);
        left += STRIDE;
        return !near;
    }
};

// `totals` is [cluster][place], in f64 because thousands of like terms would drift in f32.
// A block takes 64 rows and `span` columns from the diagonal on, and its warps take turns along them.
template <class Engine, int BLOCKS>
__global__ void __launch_bounds__(32 * BLOCK_WARPS, BLOCKS)
    both_ways(double* totals, const __grid_constant__ typename Engine::Points points, Arrangement sorted, int span) {
    const int top = blockIdx.x * PATCH_ROWS;
    const int end = min((blockIdx.y + 1) * span, sorted.places);
    const int left = uniform(max(blockIdx.y * span, top) + threadIdx.y * PATCH_COLUMNS);
    if (left >= end) return;
    const int own = uniform(sorted.labels[top]);
    if (own == PADDING) return;
    const int height = uniform(sorted.clusters[own].end() - top);
    Walk<Engine> walk = {Engine(points, top), totals + own * sorted.places + summed_column(), top, height, left};

    while (walk.left < end) {
        const int other = uniform(sorted.labels[walk.left]);
        if (other == PADDING) {
            walk.left += STRIDE;
            continue;
        }
        for (float& sum : walk.row_sums) sum = 0;
        walk.to(uniform(min(sorted.clusters[other].end(), end)));
        sum_rows(walk.row_sums);
        for (int entry = 0; entry < 2; ++entry) {
            atomicAdd(totals + (other * sorted.places + top + summed_row(entry)), double(walk.row_sums[entry]));
        }
    }
}

// A block takes 32 places, and its warps take turns at batches of clusters, whose loads are in flight together.
__global__ void __launch_bounds__(1024) score_totals(float* scores, const double* totals, Arrangement sorted, int k) {
    constexpr int BATCH = 8;
    __shared__ float2 means[32][32];
    const int place = blockIdx.x * 32 + threadIdx.x, point = sorted.order[place], own = sorted.labels[place];
    Score<float> score;
    for (int first = threadIdx.y * BATCH; first < k; first += blockDim.y * BATCH) {
        float batch[BATCH];
        int sizes[BATCH];
        for (int index = 0; index < BATCH; ++index) {
            const int cluster = min(first + index, k - 1);
            batch[index] = totals[size_t(cluster) * sorted.places + place],
            sizes[index] = sorted.clusters[cluster].size;
        }
        for (int index = 0; index < BATCH; ++index)
            score.add_cluster(batch[index], sizes[index], min(first + index, k - 1) == own);
    }
    means[threadIdx.y][threadIdx.x] = {score.within, score.nearest};
    __syncthreads();
    if (threadIdx.y > 0 || point == PADDING) return;
    for (int warp = 1; warp < blockDim.y; ++warp) {
        const float2 other = means[warp][threadIdx.x];
        score.within = fmaxf(score.within, other.x);
        if (other.y >= 0) score.add_cluster(other.y, 1, false);
    }
    scores[point] = score.value();
}

// Sorts the points by label in one launch. Each block counts every label for itself, which costs less than a
// second launch would, and then places its own slice of the points.
#include "../common/patch.cuh"
#include "arrangement.cuh"

constexpr int THREADS = 1024, WINDOW = 4096;

// The sum of `value` over the threads before this one, and over all of them.
__device__ inline int2 scan_block(int value) {
    __shared__ int totals[32];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int through = value;
    for (int reach = 1; reach < 32; reach *= 2) {
        const int earlier = __shfl_up_sync(WHOLE_WARP, through, reach);
        if (lane >= reach) through += earlier;
    }
    if (lane == 31) totals[warp] = through;
    __syncthreads();
    const int2 sums = {through - value + warp_sum(lane < warp ? totals[lane] : 0), warp_sum(totals[lane])};
    __syncthreads();
    return sums;
}

// Counts the labels of the window that starts at `lowest`, and returns how many this thread saw below it.
__device__ inline int count_labels(int* counts, int lowest, const int* labels, int from, int to) {
    constexpr int BATCH = 16;
    int below = 0;
    for (int first = from + threadIdx.x; first < to; first += BATCH * THREADS) {
        int batch[BATCH];
#pragma unroll
        for (int index = 0; index < BATCH; ++index) {
            batch[index] = first + index * THREADS < to ? __ldg(labels + first + index * THREADS) - lowest : WINDOW;
        }
#pragma unroll
        for (int label : batch) {
            below += label < 0;
            if (unsigned(label) < WINDOW) atomicAdd(&counts[label], 1);
        }
    }
    return below;
}

// blockIdx.y names a window of labels, and blockIdx.x one of `slices`; the blocks beyond those clear `totals`.
// Each cluster starts at a multiple of `granule`, which must be 1 if there are several windows.
__global__ void __launch_bounds__(THREADS) arrange(Arrangement sorted, const int* labels, int n, int k, int granule,
                                                   int slices, uint4* totals, size_t total_bytes) {
    if (blockIdx.x >= slices) {
        const size_t stride = size_t(gridDim.x - slices) * THREADS;
        for (size_t index = (blockIdx.x - slices) * THREADS + threadIdx.x; index < total_bytes / 16 && blockIdx.y == 0;
             index += stride) {
            totals[index] = {};
        }
        return;
    }

    __shared__ int sizes[WINDOW], next[WINDOW];
    const int lowest = blockIdx.y * WINDOW, clusters = min(WINDOW, k - lowest);
    const int from = size_t(n) * blockIdx.x / slices, to = size_t(n) * (blockIdx.x + 1) / slices;
    for (int cluster = threadIdx.x; cluster < clusters; cluster += THREADS) sizes[cluster] = next[cluster] = 0;
    __syncthreads();
    int end = scan_block(count_labels(next, lowest, labels, 0, from) + count_labels(sizes, lowest, labels, from, n)).y;

    for (int first = 0; first < clusters; first += THREADS) {
        const int cluster = first + threadIdx.x, size = cluster < clusters ? sizes[cluster] + next[cluster] : 0;
        const int2 sums = scan_block(round_up(size, granule));
        const int start = end + sums.x;
        end += sums.y;
        if (cluster >= clusters) continue;
        next[cluster] += start;
        if (blockIdx.x == 0) sorted.clusters[lowest + cluster] = {start, size};
        for (int gap = size + blockIdx.x; gap < round_up(size, granule); gap += slices)
            sorted.put(start + gap, PADDING, PADDING);
    }
    __syncthreads();

    for (int point = from + threadIdx.x; point < to; point += THREADS) {
        const int label = labels[point];
        if (unsigned(label - lowest) < WINDOW) sorted.put(atomicAdd(&next[label - lowest], 1), point, label);
    }
    if (blockIdx.y + 1 < gridDim.y) return;
    for (int place = end + blockIdx.x * THREADS + threadIdx.x; place < sorted.places; place += slices * THREADS) {
        sorted.put(place, PADDING, PADDING);
    }
}

// Copies the points to their places for `Direct`. Padding repeats the first point.
template <int D>
__global__ void gather(float* coordinates, const float* points, const int* order, int places) {
    const size_t index = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (index >= size_t(places) * D) return;
    coordinates[index] = points[size_t(max(order[index / D], 0)) * D + index % D];
}

// A block averages a cluster for `Centred`, and leaves the result for each of its patches of rows.
template <int D>
__global__ void __launch_bounds__(THREADS)
    find_centres(float* centres, const float* coordinates, const Cluster* clusters) {
    __shared__ double shares[D][32];
    const Cluster cluster = clusters[blockIdx.x];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    double sums[D] = {};
#pragma unroll 4
    for (int place = cluster.start + threadIdx.x; place < cluster.end(); place += THREADS) {
        for (int axis = 0; axis < D; ++axis) sums[axis] += __ldg(coordinates + place * D + axis);
    }
    for (int axis = 0; axis < D; ++axis) {
        if (const double sum = warp_sum(sums[axis]); lane == 0) shares[axis][warp] = sum;
    }
    __syncthreads();
    if (warp >= D) return;
    const float mean = warp_sum(shares[warp][lane]) / cluster.size;
    for (int top = cluster.start + lane * PATCH_ROWS; top < cluster.end(); top += 32 * PATCH_ROWS)
        centres[top / PATCH_ROWS * D + warp] = mean;
}

// `tuned` for few points with many coordinates: the totals of both_ways.cu, from a square of pairs a block.
#include "../common/square_gram.cuh"
#include "arrangement.cuh"

// Two warps add up the rows and two the columns, half of each apiece. A lane's sum ends where the label changes.
template <int D>
__global__ void __launch_bounds__(32 * SQUARE_WARPS, 4)
    few(double* totals, const float* points, Arrangement sorted, int n, float nearness) {
    const int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE, lane = threadIdx.x;
    if (left < top) return;
    const bool by_row = threadIdx.y < 2;
    const int place = (by_row ? top : left) + lane, labels = sorted.labels[(by_row ? left : top) + lane];
    const auto& squares = measure_square(Corner<D>{points, sorted.order, n, top, left}, nearness);
    if (!by_row && left == top) return;

    float sum = 0;
#pragma unroll
    for (int step = 0; step < SIDE / 2; ++step) {
        const int other = threadIdx.y % 2 * SIDE / 2 + step, label = __shfl_sync(WHOLE_WARP, labels, other);
        sum += fast_sqrt(by_row ? squares[lane][other] : squares[other][lane]);
        if (step + 1 < SIDE / 2 && label == __shfl_sync(WHOLE_WARP, labels, other + 1)) continue;
        if (label != PADDING) atomicAdd(totals + label * sorted.places + place, double(sum));
        sum = 0;
    }
}

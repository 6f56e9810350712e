// Adds each window's `count` partial sums. A warp a window.
#include "../common/math.cuh"

__global__ void add_partials(float* sums, const float* partials, int windows, int count) {
    const int window = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (window >= windows) return;
    float sum = 0;
    for (int index = lane; index < count; index += 32) sum += partials[size_t(window) * count + index];
    sum = warp_sum(sum);
    if (lane == 0) sums[window] = sum;
}

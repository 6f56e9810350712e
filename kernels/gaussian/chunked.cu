// A block a window, and a rectangle of its pairs a thread. `add_partials` adds the threads' sums afterwards.
#include "windows.cuh"

template <class T>
__global__ void __launch_bounds__(1024) chunked(float* partials, Windows<T> windows) {
    const float sum = rectangle_sum(windows, windows.rows(blockIdx.x), windows.d, windows.d);
    partials[size_t(blockIdx.x) * block_size() + thread_rank()] = sum;
}

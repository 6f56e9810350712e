// `chunked` with the number of columns known to the compiler, which unrolls them and keeps row i in registers.
#include "windows.cuh"

template <class T, int D>
__global__ void __launch_bounds__(1024) unrolled(float* partials, Windows<T> windows) {
    const float sum = rectangle_sum(windows, windows.rows(blockIdx.x), D, D);
    partials[size_t(blockIdx.x) * block_size() + thread_rank()] = sum;
}

// `unrolled` with the window in shared memory. `shared_padded` adds a column to each row against bank conflicts.
#include "windows.cuh"

template <class T, int D, int PITCH>
__global__ void __launch_bounds__(1024) shared(float* partials, Windows<T> windows) {
    const float sum = rectangle_sum(windows, stage_window<D, PITCH>(windows), PITCH, D);
    partials[size_t(blockIdx.x) * block_size() + thread_rank()] = sum;
}

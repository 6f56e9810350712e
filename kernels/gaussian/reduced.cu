// `shared_padded` with the threads' sums added in the block, which saves the partial sums and the second launch.
#include "block_sum.cuh"
#include "windows.cuh"

template <class T, int D, int BLOCK>
__global__ void __launch_bounds__(BLOCK) reduced(float* sums, Windows<T> windows) {
    const float sum = rectangle_sum(windows, stage_window<D, D + 1>(windows), D + 1, D);
    const float total = block_sum<BLOCK>(sum, thread_rank());
    if (thread_rank() == 0) sums[blockIdx.x] = total;
}

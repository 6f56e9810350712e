// Every term in f64, rounded once at the end. A block a window.
#include "block_sum.cuh"
#include "windows.cuh"

template <class T, int BLOCK>
__global__ void reference(float* sums, Windows<T> windows) {
    const T* rows = windows.rows(blockIdx.x);
    double sum = 0;
    for (int cell = threadIdx.x; cell < windows.window_j * windows.d; cell += BLOCK) {
        for (int i = 0; i < windows.window_i; ++i) {
            const double difference = double(rows[i * windows.d + cell % windows.d]) - rows[cell];
            sum += exp(-difference * difference);
        }
    }
    sum = block_sum<BLOCK>(sum, threadIdx.x);
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

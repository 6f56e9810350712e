// Transposes a matrix three ways. A whole program: nvcc transpose.cu && ./a.out [rows] [cols]
#include <vector>

#include "check.h"

#define TILE 32
#define ROWS_AT_ONCE 8

// Reads are coalesced, and writes are a row apart.
__global__ void direct(float* out, const float* in, int rows, int cols) {
    int col = blockIdx.x * TILE + threadIdx.x;
    for (int step = 0; step < TILE; step += ROWS_AT_ONCE) {
        int row = blockIdx.y * TILE + threadIdx.y + step;
        if (row < rows && col < cols) out[(size_t)col * rows + row] = in[(size_t)row * cols + col];
    }
}

// Turns a tile around in shared memory, so that both are coalesced.
template <int PADDING>
__device__ void through_tile(float* out, const float* in, int rows, int cols) {
    __shared__ float tile[TILE][TILE + PADDING];
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE, x = threadIdx.x;
    for (int step = 0; step < TILE; step += ROWS_AT_ONCE) {
        int y = threadIdx.y + step;
        if (top + y < rows && left + x < cols) tile[y][x] = in[(size_t)(top + y) * cols + left + x];
    }
    __syncthreads();
    for (int step = 0; step < TILE; step += ROWS_AT_ONCE) {
        int y = threadIdx.y + step;
        if (left + y < cols && top + x < rows) out[(size_t)(left + y) * rows + top + x] = tile[x][y];
    }
}

__global__ void tiled(float* out, const float* in, int rows, int cols) { through_tile<0>(out, in, rows, cols); }

// One more column puts each element of a tile's column in a bank of its own.
__global__ void padded(float* out, const float* in, int rows, int cols) { through_tile<1>(out, in, rows, cols); }

int main(int argc, char** argv) {
    int rows = argc > 1 ? std::atoi(argv[1]) : 4096;
    int cols = argc > 2 ? std::atoi(argv[2]) : 4096;
    size_t bytes = sizeof(float) * rows * cols;
    std::vector<float> matrix(bytes / sizeof(float)), result(matrix.size());
    for (size_t i = 0; i < matrix.size(); i++) matrix[i] = i % 1009;

    float *d_in, *d_out;
    CHECK(cudaMalloc(&d_in, bytes));
    CHECK(cudaMalloc(&d_out, bytes));
    CHECK(cudaMemcpy(d_in, matrix.data(), bytes, cudaMemcpyHostToDevice));

    dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE), block(TILE, ROWS_AT_ONCE);
    direct<<<grid, block>>>(d_out, d_in, rows, cols);
    tiled<<<grid, block>>>(d_out, d_in, rows, cols);
    padded<<<grid, block>>>(d_out, d_in, rows, cols);

    CHECK(cudaMemcpy(result.data(), d_out, bytes, cudaMemcpyDeviceToHost));
    std::printf("in[0][last] = %g, out[last][0] = %g\n", matrix[cols - 1], result[(size_t)(cols - 1) * rows]);
}

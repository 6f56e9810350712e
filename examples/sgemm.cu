// C = alpha A B + beta C, in place, in row-major single precision.
#include <algorithm>

#include "check.h"

#define CEIL_DIV(a, b) (((a) + (b) - 1) / (b))

__global__ void sgemm_plain(int M, int N, int K, float alpha, const float* A, const float* B, float beta, float* C) {
    int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || col >= N) return;
    float sum = 0;
    for (int k = 0; k < K; k++) sum += A[row * K + k] * B[k * N + col];
    C[row * N + col] = alpha * sum + beta * C[row * N + col];
}

// Stages square tiles of A and B in shared memory.
template <int TILE>
__global__ void __launch_bounds__(TILE * TILE)
sgemm_tiled(int M, int N, int K, float alpha, const float* A, const float* B, float beta, float* C) {
    __shared__ float a[TILE][TILE], b[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, col = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float sum = 0;
    for (int start = 0; start < K; start += TILE) {
        a[y][x] = row < M && start + x < K ? A[row * K + start + x] : 0;
        b[y][x] = start + y < K && col < N ? B[(start + y) * N + col] : 0;
        __syncthreads();
        for (int k = 0; k < TILE; k++) sum += a[y][k] * b[k][x];
        __syncthreads();
    }
    if (row < M && col < N) C[row * N + col] = alpha * sum + beta * C[row * N + col];
}

void run_plain(int M, int N, int K, float alpha, const float* A, const float* B, float beta, float* C) {
    dim3 grid(CEIL_DIV(N, 32), CEIL_DIV(M, 8));
    sgemm_plain<<<grid, dim3(32, 8)>>>(M, N, K, alpha, A, B, beta, C);
}

template <int TILE>
void run_tiled(int M, int N, int K, float alpha, const float* A, const float* B, float beta, float* C) {
    dim3 grid(CEIL_DIV(N, TILE), CEIL_DIV(M, TILE));
    dim3 block(TILE, TILE);
    sgemm_tiled<TILE><<<grid, block>>>(M, N, K, alpha, A, B, beta, C);
}

int main() {
    const int m = 1024, n = 1024, k = 1024;
    const float alpha = 0.5f, beta = 2.0f;
    float *a, *b, *c;
    CHECK(cudaMallocManaged(&a, m * k * sizeof(float)));
    CHECK(cudaMallocManaged(&b, k * n * sizeof(float)));
    CHECK(cudaMallocManaged(&c, m * n * sizeof(float)));
    std::fill_n(a, m * k, 1.0f);
    std::fill_n(b, k * n, 1.0f);
    std::fill_n(c, m * n, 0.0f);

    run_plain(m, n, k, alpha, a, b, beta, c);
    run_tiled<16>(m, n, k, alpha, a, b, beta, c);
    run_tiled<32>(m, n, k, alpha, a, b, beta, c);
    CHECK(cudaDeviceSynchronize());
    std::printf("c[0] = %g, and should be %g\n", c[0], alpha * k * (1 + beta + beta * beta));
}

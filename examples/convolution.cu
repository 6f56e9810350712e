// Filters an image with a square of weights in constant memory. Pixels beyond the edge are zero.
#include <vector>

#include "check.h"

#ifndef RADIUS
#define RADIUS 3
#endif
#define WIDTH (2 * RADIUS + 1)

__constant__ float weights[WIDTH][WIDTH];

struct Size {
    int width, height;
};

__device__ float pixel(const float* image, Size size, int x, int y) {
    return x >= 0 && x < size.width && y >= 0 && y < size.height ? image[y * size.width + x] : 0;
}

__global__ void from_global(float* out, const float* image, Size size) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int j = 0; j < WIDTH; j++)
        for (int i = 0; i < WIDTH; i++) sum += weights[j][i] * pixel(image, size, x + i - RADIUS, y + j - RADIUS);
    if (x < size.width && y < size.height) out[y * size.width + x] = sum;
}

// Loads the block's pixels and their border once, so that the inner loop has no bounds to check.
__global__ void from_shared(float* out, const float* image, Size size) {
    extern __shared__ float patch[];
    int left = blockIdx.x * blockDim.x, top = blockIdx.y * blockDim.y, pitch = blockDim.x + 2 * RADIUS;
    for (int j = threadIdx.y; j < blockDim.y + 2 * RADIUS; j += blockDim.y)
        for (int i = threadIdx.x; i < pitch; i += blockDim.x)
            patch[j * pitch + i] = pixel(image, size, left + i - RADIUS, top + j - RADIUS);
    __syncthreads();
    float sum = 0;
    for (int j = 0; j < WIDTH; j++)
        for (int i = 0; i < WIDTH; i++) sum += weights[j][i] * patch[(threadIdx.y + j) * pitch + threadIdx.x + i];
    int x = left + threadIdx.x, y = top + threadIdx.y;
    if (x < size.width && y < size.height) out[y * size.width + x] = sum;
}

int main() {
    const int width = 3840, height = 2160;
    std::vector<float> image(width * height, 1.0f), box(WIDTH * WIDTH, 1.0f / (WIDTH * WIDTH));
    float *d_image, *d_plain, *d_fast;
    CHECK(cudaMalloc((void**)&d_image, height * width * sizeof(float)));
    CHECK(cudaMalloc((void**)&d_plain, height * width * sizeof(float)));
    CHECK(cudaMalloc((void**)&d_fast, height * width * sizeof(float)));
    CHECK(cudaMemcpy(d_image, image.data(), image.size() * sizeof(float), cudaMemcpyHostToDevice));
    CHECK(cudaMemcpyToSymbol(weights, box.data(), sizeof(weights)));

    const Size size = {width, height};
    const int block_rows = 8;
    dim3 block(32, block_rows);
    dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
    size_t patch_bytes = (block.x + 2 * RADIUS) * (block.y + 2 * RADIUS) * sizeof(float);
    from_global<<<grid, block>>>(d_plain, d_image, size);
    from_shared<<<grid, block, patch_bytes>>>(d_fast, d_image, size);

    float plain, fast;
    CHECK(cudaMemcpy(&plain, d_plain, sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaMemcpy(&fast, d_fast, sizeof(float), cudaMemcpyDeviceToHost));
    std::printf("the corner is %g and %g\n", plain, fast);
}

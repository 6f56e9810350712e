// Layer normalisation in bf16: as three kernels, and as one.
#include <cuda_bf16.h>
#include <thrust/device_vector.h>

#include "check.h"

using bf16 = __nv_bfloat16;

// The mean of `term` over a row's channels, for every lane of the warp that has the row.
template <typename Term>
__device__ float warp_mean(const bf16* row, int channels, Term term) {
    float sum = 0;
    for (int c = threadIdx.x % 32; c < channels; c += 32) sum += term(float(row[c]));
    for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_xor_sync(~0u, sum, offset);
    return sum / channels;
}

__device__ float row_mean(const bf16* row, int channels) {
    return warp_mean(row, channels, [](float value) { return value; });
}

__device__ float row_scale(const bf16* row, int channels, float mean) {
    return rsqrtf(warp_mean(row, channels, [=](float value) { return (value - mean) * (value - mean); }) + 1e-5f);
}

__device__ size_t warp_index() { return ((size_t)blockIdx.x * blockDim.x + threadIdx.x) / 32; }

__global__ void means(float* mean, const bf16* x, int tokens, int channels) {
    size_t token = warp_index();
    if (token >= tokens) return;
    float value = row_mean(x + token * channels, channels);
    if (threadIdx.x % 32 == 0) mean[token] = value;
}

__global__ void scales(float* scale, const bf16* x, const float* mean, int tokens, int channels) {
    size_t token = warp_index();
    if (token >= tokens) return;
    float value = row_scale(x + token * channels, channels, mean[token]);
    if (threadIdx.x % 32 == 0) scale[token] = value;
}

__global__ void normalise(bf16* y, const bf16* x, const float* mean, const float* scale, const bf16* gain,
                          const bf16* bias, int tokens, int channels) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, token = i / channels, c = i % channels;
    if (token < tokens) y[i] = (float(x[i]) - mean[token]) * scale[token] * float(gain[c]) + float(bias[c]);
}

// A warp a row, whose second and third readings come from the cache.
__global__ void fused(bf16* y, const bf16* x, const bf16* gain, const bf16* bias, int tokens, int channels) {
    size_t token = warp_index();
    if (token >= tokens) return;
    const bf16* in = x + token * channels;
    bf16* out = y + token * channels;
    float mean = row_mean(in, channels), scale = row_scale(in, channels, mean);
    for (int c = threadIdx.x % 32; c < channels; c += 32)
        out[c] = (float(in[c]) - mean) * scale * float(gain[c]) + float(bias[c]);
}

int ceil_div(int a, int b) { return (a + b - 1) / b; }

int main() {
    const int tokens = 8192, channels = 768, block = 256;
    thrust::device_vector<bf16> x(tokens * channels, 3.0f), y(tokens * channels);
    thrust::device_vector<bf16> gain(channels, 1.0f), bias(channels, 0.5f);
    thrust::device_vector<float> mean(tokens), scale(tokens);

    const int row_blocks = ceil_div(tokens * 32, block);
    means<<<row_blocks, block>>>(mean.data().get(), x.data().get(), tokens, channels);
    scales<<<row_blocks, block>>>(scale.data().get(), x.data().get(), mean.data().get(), tokens, channels);
    normalise<<<ceil_div(tokens * channels, block), block>>>(y.data().get(), x.data().get(), mean.data().get(),
                                                             scale.data().get(), gain.data().get(),
                                                             bias.data().get(), tokens, channels);
    fused<<<row_blocks, block>>>(y.data().get(), x.data().get(), gain.data().get(), bias.data().get(), tokens, channels);
    CHECK(cudaDeviceSynchronize());
    std::printf("a constant row becomes the bias: %g\n", float(bf16(y[0])));
}

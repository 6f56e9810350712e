// The job that most of these kernels claim to do: out[i] = f(in[i]).
#pragma once

__device__ inline int thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <int STEPS = 4>
__device__ float f(float x) {
    for (int step = 0; step < STEPS; ++step) x = sqrtf(x + 1.0f);
    return x;
}

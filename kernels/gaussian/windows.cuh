// The inputs, and the rectangle of a window's pairs that one thread of a block takes.
#pragma once

template <class T>
struct Windows {
    const T* matrix;
    const int* starts;
    int d;
    int window_i, window_j;

    __device__ const T* rows(int window) const { return matrix + size_t(starts[window]) * d; }
};

// An equal share of `count` for each of `takers`, the last of whom takes the remainder too.
struct Chunk {
    int begin, end;

    __device__ Chunk(int count, int taker, int takers)
        : begin(count / takers * taker), end(taker == takers - 1 ? count : begin + count / takers) {}
};

__device__ inline int thread_rank() { return threadIdx.y * blockDim.x + threadIdx.x; }
__device__ inline int block_size() { return blockDim.x * blockDim.y; }

// A sum for each loop: one running f32 sum of 10,000 terms would miss by more than 1e-5.
template <class T>
__device__ float rectangle_sum(const Windows<T>& windows, const T* rows, int pitch, int d) {
    const Chunk down(windows.window_i, threadIdx.y, blockDim.y), across(windows.window_j, threadIdx.x, blockDim.x);
    float rectangle = 0;
    for (int i = down.begin; i < down.end; ++i) {
        float line = 0;
        for (int j = across.begin; j < across.end; ++j) {
            float pair = 0;
            for (int column = 0; column < d; ++column) {
                const float difference = rows[i * pitch + column] - rows[j * pitch + column];
                pair += expf(-difference * difference);
            }
            line += pair;
        }
        rectangle += line;
    }
    return rectangle;
}

// Copies the block's window to dynamic shared memory, with rows `PITCH` apart.
template <int D, int PITCH, class T>
__device__ const T* stage_window(const Windows<T>& windows) {
    extern __shared__ double memory[];
    T* staged = reinterpret_cast<T*>(memory);
    const T* rows = windows.rows(blockIdx.x);
    const int cells = max(windows.window_i, windows.window_j) * D;
    for (int cell = thread_rank(); cell < cells; cell += block_size()) staged[cell / D * PITCH + cell % D] = rows[cell];
    __syncthreads();
    return staged;
}

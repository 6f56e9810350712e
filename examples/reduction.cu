// Sums an array, with templates, dynamic shared memory, cooperative groups and thrust.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <thrust/device_vector.h>

#include "check.h"

namespace cg = cooperative_groups;

namespace sums {

template <typename T>
__device__ T own_share(const T* values, int n) {
    T sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += values[i];
    return sum;
}

// Halves the block's partial sums in shared memory until one is left.
template <typename T, int THREADS>
__global__ void tree(T* total, const T* values, int n) {
    extern __shared__ __align__(8) unsigned char memory[];
    T* partial = reinterpret_cast<T*>(memory);
    partial[threadIdx.x] = own_share(values, n);
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}

// Sums each warp in registers, which leaves one barrier.
template <typename T, int THREADS>
__global__ void shuffle(T* total, const T* values, int n) {
    extern __shared__ __align__(8) unsigned char memory[];
    T* partial = reinterpret_cast<T*>(memory);
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    T sum = cg::reduce(warp, own_share(values, n), cg::plus<T>());
    if (warp.thread_rank() == 0) partial[warp.meta_group_rank()] = sum;
    __syncthreads();
    if (warp.meta_group_rank() == 0) {
        sum = cg::reduce(warp, threadIdx.x < THREADS / 32 ? partial[threadIdx.x] : T(0), cg::plus<T>());
        if (threadIdx.x == 0) atomicAdd(total, sum);
    }
}

}  // namespace sums

template <typename T>
void sum_twice(int n) {
    constexpr int threads = 256;
    const int blocks = 1024;
    thrust::device_vector<T> values(n, T(1)), total(1);
    T* sum = thrust::raw_pointer_cast(total.data());
    sums::tree<T, threads><<<blocks, threads, threads * sizeof(T)>>>(sum, values.data().get(), n);
    sums::shuffle<T, threads><<<blocks, threads, threads / 32 * sizeof(T)>>>(sum, values.data().get(), n);
    CHECK(cudaDeviceSynchronize());
    std::printf("twice %d ones: %.0f\n", n, double(total[0]));
}

int main() { sum_twice<float>(1 << 22); }

// Kernels that do the job, in ways that a careless check would take for faults.
#include "job.cuh"

__global__ void plain(float* out, const float* in, int n) {
    if (thread() < n) out[thread()] = f(in[thread()]);
}

// Needs 16-byte alignment, which a buffer that ends at a guard page does not have.
__global__ void wide_loads(float* out, const float* in, int n) {
    if (thread() < n / 4) {
        const float4 x = reinterpret_cast<const float4*>(in)[thread()];
        reinterpret_cast<float4*>(out)[thread()] = {f(x.x), f(x.y), f(x.z), f(x.w)};
    }
    if (thread() < n % 4) out[n - 1 - thread()] = f(in[n - 1 - thread()]);
}

// Has no store instruction.
__global__ void atomic_store(float* out, const float* in, int n) {
    if (thread() < n) atomicExch(&out[thread()], f(in[thread()]));
}

__noinline__ __device__ void apply(float* to, const float* from) { *to = f(*from); }
__noinline__ __device__ void copy(float* to, const float* from) { *to = *from; }

// Its loads and stores are generic, and in functions that it calls.
__global__ void through_calls(float* out, const float* in, int n) {
    __shared__ float staged[256];
    if (thread() >= n) return;
    apply(&staged[threadIdx.x], &in[thread()]);
    copy(&out[thread()], &staged[threadIdx.x]);
}

// Has no load instruction.
__global__ void async_copy(float* out, const float* in, int n) {
    __shared__ float staged[256];
    if (thread() >= n) return;
#if __CUDA_ARCH__ >= 800
    const unsigned to = __cvta_generic_to_shared(&staged[threadIdx.x]);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;\n cp.async.wait_all;" ::"r"(to), "l"(in + thread()) : "memory");
#else
    staged[threadIdx.x] = in[thread()];
#endif
    out[thread()] = f(staged[threadIdx.x]);
}

struct Pointers {
    float* at[2];
    int first;
};

// Which pointer is which is known only at run time.
__global__ void hidden_pointers(Pointers pointers, int n) {
    if (thread() < n) pointers.at[pointers.first][thread()] = f(pointers.at[1 - pointers.first][thread()]);
}

// Loads nothing and stores a constant, so that the next launch may add to its output.
__global__ void clear(float* out, int n) {
    if (thread() < n) out[thread()] = 0;
}

// FAULTY unless `clear` comes first.
__global__ void accumulate(float* out, const float* in, int n) {
    if (thread() < n) out[thread()] += f(in[thread()]);
}

// Works in place.
__global__ void in_place(float* values, int n) {
    if (thread() < n) values[thread()] = f(values[thread()]);
}

// Has no inputs.
__global__ void ramp(float* out, int n) {
    if (thread() < n) out[thread()] = f(thread());
}

// FAULTY: kernels that do not run to their end.
#include "job.cuh"

__global__ void traps(float* out, const float* in, int n) {
    if (thread() == n - 1) __trap();
    if (thread() < n) out[thread()] = f(in[thread()]);
}

__global__ void misaligned(float* out, const float* in, int n) {
    if (thread() >= n / 8) return;
    const float4 x = reinterpret_cast<const float4*>(in + 1)[thread()];
    out[thread()] = f(x.x + x.y + x.z + x.w);
}

__device__ unsigned long long nanoseconds() {
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

// It gives up after 20 s, so that the card is safe even if nothing stops it.
__global__ void hangs(float* out, const float* in, int n) {
    if (thread() == 0) {
        for (const auto start = nanoseconds(); nanoseconds() - start < 20000000000ull;) {}
    }
    if (thread() < n) out[thread()] = f(in[thread()]);
}

template <int BLOCK>
__global__ void refuses_to_compile(float* out, const float* in, int n) {
    static_assert(BLOCK <= 128, "this kernel takes blocks of up to 128");
}

// Kernels for the features of the format that no study uses.
template <class T>
__global__ void copy(T* out, const T* in, int n) {
    if (const int at = blockIdx.x * blockDim.x + threadIdx.x; at < n) out[at] = in[at];
}

namespace physics {
struct Particle {
    char kind;
    double mass;
    float speed;
};
static __constant__ float drag[4];

static __global__ void slow_down(Particle* particles) {
    Particle& own = particles[(blockIdx.z * gridDim.y + blockIdx.y) * blockDim.x + threadIdx.x];
    own.speed = own.speed * drag[own.kind] + own.mass;
}

__global__ void slow_down_by_pointer(Particle* particles, const float* table) {
    Particle& own = particles[blockIdx.x * blockDim.x + threadIdx.x];
    own.speed = own.speed * table[own.kind] + own.mass;
}
}  // namespace physics

// Faulty with an `overrun`, which is too small to fault, or with no barrier.
__global__ void reverse(float* out, const float* in, int n, int overrun, bool barrier) {
    extern __shared__ volatile float staged[];
    for (int at = threadIdx.x; at < n + overrun; at += blockDim.x) staged[at] = in[min(at, n - 1)];
    if (barrier) __syncthreads();
    for (int at = threadIdx.x; at < n; at += blockDim.x) out[at] = staged[n - 1 - at];
}

// Right without its input, which it is given all the same.
__global__ void zero(float* out, const float* in, int n) {
    if (threadIdx.x < n) out[threadIdx.x] = 0;
}

__global__ void zero_the_long_way(float* out, const float* in, int n) {
    if (threadIdx.x < n) out[threadIdx.x] = floorf(in[threadIdx.x]);
}

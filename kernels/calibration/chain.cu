// A chain of dependent operations on each element, so that `steps` sets the time. COPY only makes another kernel.
template <int COPY>
__global__ void chain(float* out, const float* in, int n, int steps) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at >= n) return;
    const float x = in[at];
    float value = x;
    for (int step = 0; step < steps; ++step) value = fmaf(value, 0.5f, x);
    out[at] = value;
}

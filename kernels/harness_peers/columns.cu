// The kernel that each harness is given: all distances between 2-D points, a thread a column.

extern "C" __global__ void columns(float* distances, const float2* points, int n) {
    for (int row = blockIdx.x; row < n; row += gridDim.x) {
        float2 own = points[row];
        for (int column = threadIdx.x; column < n; column += blockDim.x) {
            float dx = own.x - points[column].x, dy = own.y - points[column].y;
            distances[(size_t)row * n + column] = sqrtf(dx * dx + dy * dy);
        }
    }
}

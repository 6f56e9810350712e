// The same distances in double precision, a thread a cell.

__global__ void reference(float* distances, const float2* points, int n) {
    int row = blockIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column >= n) return;
    double dx = double(points[row].x) - points[column].x, dy = double(points[row].y) - points[column].y;
    distances[(size_t)row * n + column] = sqrt(dx * dx + dy * dy);
}

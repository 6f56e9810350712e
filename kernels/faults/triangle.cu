// The lower triangle of a table of products. FAULTY with a `gap` of 1, which leaves out the diagonal.
#include "job.cuh"

__global__ void triangle(float* out, const float* in, int n, int pitch, int gap) {
    const int row = blockIdx.y, column = thread();
    if (column <= row - gap) out[row * pitch + column] = in[row] * in[column];
}

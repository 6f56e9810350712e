// The cell that a thread of a 2-D grid doubles.
#pragma once

struct Cell {
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int column = blockIdx.x * blockDim.x + threadIdx.x;

    __device__ bool is_inside(int rows, int columns) const { return row < rows && column < columns; }
};

// Doubles a 2-D array held in one allocation, whose rows start `pitch` elements apart.
// `flat` has no gaps; `pitched` pads the rows to 32 words, so that each starts a cache line.
#include "cell.cuh"

__global__ void double_flat(int* array, int rows, int columns, int pitch) {
    const Cell cell;
    if (cell.is_inside(rows, columns)) array[size_t(cell.row) * pitch + cell.column] *= 2;
}

// `flat` through a table of pointers to the rows: array[row][column], at the price of a load that the next waits for.
#include "cell.cuh"

__global__ void double_rows(int* const* array, int rows, int columns) {
    const Cell cell;
    if (cell.is_inside(rows, columns)) array[cell.row][cell.column] *= 2;
}

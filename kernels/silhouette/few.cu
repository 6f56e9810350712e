// `tuned` for few points: the totals of both_ways.cu, from a square of pairs a block.
#include "../common/square_gram.cuh"
#include "arrangement.cuh"

// A thread adds up a row or a column, or its portion of one. A sum ends where the label changes.
template <class Square>
__global__ void __launch_bounds__(Square::THREADS, 4)
    few(double* totals, const float* points, Arrangement sorted, int n) {
    constexpr int SIDE = Square::SIDE, PORTION = 2 * SIDE * SIDE / Square::THREADS;
    __shared__ typename Square::Memory memory;
    __shared__ int labels[2 * SIDE];
    const Square square(memory, points, sorted.order, n);
    const int thread = threadIdx.y * 32 + threadIdx.x, slot = thread % (2 * SIDE), own = slot % SIDE;
    if (thread == slot) labels[slot] = sorted.labels[square.place(slot)];
    measure_square(square);
    const bool by_row = slot < SIDE;
    if (!by_row && square.left == square.top) return;

    const int first = thread / (2 * SIDE) * PORTION, apart = by_row ? 1 : SIDE + 1;
    const int* others = labels + (by_row ? SIDE : 0) + first;
    const float* squares = by_row ? &square.cell(own, first) : &square.cell(first, own);
    float sum = 0;
#pragma unroll 8
    for (int step = 0; step < PORTION; ++step) {
        sum += fast_sqrt(squares[step * apart]);
        if (step + 1 < PORTION && others[step] == others[step + 1]) continue;
        if (others[step] != PADDING) atomicAdd(totals + others[step] * sorted.places + square.place(slot), double(sum));
        sum = 0;
    }
}

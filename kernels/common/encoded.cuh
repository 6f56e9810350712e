// Points made ready for tensor cores. encode.cu writes this, and gram.cuh reads it.
//
// |x|^2 + |y|^2 - 2 x.y cancels when two points are much nearer to each other than to the origin. So each point is
// taken relative to one of 32 pivots: x = a + r and y = b + s. Then
//
//     |x - y|^2 = offset(x, b) + offset(y, a) - 2 r.s,   where offset(x, b) = |x - b|^2 - |a - b|^2 / 2.
//
// Offsets come from subtraction and only r.s from tensor cores, so the error follows the size of a point's
// neighbourhood and not that of the cloud.
#pragma once
#include "math.cuh"

constexpr int PIVOTS = 32;
constexpr int GROUP = 32;     // places that are encoded together
constexpr int STEP = 16;      // coordinates in one tensor-core product
constexpr int SURVEYS = 128;  // blocks that measure the extent of the cloud
constexpr int MIXED = -1;

// Of a point, or of a group: its pivot (or MIXED), and its largest limit (negative for padding).
// A pair whose square is under the sum of its two limits is recomputed by subtraction.
struct alignas(8) Note {
    int pivot;
    float limit;
};

template <int WIDTH>
struct alignas(16) Frame {
    float pivots[PIVOTS][WIDTH];
    float gaps[PIVOTS][PIVOTS];  // squared distances between pivots
    float extents[SURVEYS];      // the largest difference from the first point that each block saw
    float scale;                 // the power of two that fits residuals to f16; halves, offsets and limits carry it
};

template <int D>
struct Encoded {
    static constexpr int STEPS = ceil_div(D, STEP), WIDTH = STEPS * STEP;

    Frame<WIDTH>* frame;
    float* plain;       // [place][WIDTH]: the points as they came, padded with zeros
    uint4* as_rows;     // [group][step][4][lane]: -2 r, as two 16-row operands, each high then low
    uint4* as_columns;  // [group][step][4][lane]: r, as four 8-column operands
    float* offsets;     // [pivot][place]
    Note* notes;        // a place each, then a group each
    int places;         // a multiple of 64

    // Indices are 32 bits wide, which saves a tenth of the instructions. `first` is a group's first place.
    __device__ static unsigned operands(unsigned first, unsigned step) { return first * (4 * STEPS) + step * 4 * 32; }
    __device__ float* offset(unsigned pivot, unsigned place) const { return offsets + (pivot * places + place); }
    __device__ Note* group_note(unsigned first) const { return notes + (places + first / GROUP); }
};

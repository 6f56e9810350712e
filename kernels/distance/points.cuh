// The two forms of the problem. Every plain kernel is a template over one of them.
#pragma once

// Row-major f32 points of D coordinates.
template <int D>
struct FloatPoints {
    using Value = float;
    static constexpr int dims = D;

    const float* coordinates;
    int n;

    __device__ float at(int point, int axis) const { return coordinates[size_t(point) * D + axis]; }

    // Lets the compiler load up to four coordinates at once.
    __device__ void assume_aligned() {
        coordinates = static_cast<const float*>(__builtin_assume_aligned(coordinates, D % 4 == 0 ? 16 : D % 2 == 0 ? 8 : 4));
    }
};

// Integer points in the plane, small enough that a squared distance fits in an int. Distances are truncated.
struct IntPoints {
    using Value = int;
    static constexpr int dims = 2;

    const int* x;
    const int* y;
    int n;

    __device__ int at(int point, int axis) const { return axis == 0 ? x[point] : y[point]; }
    __device__ void assume_aligned() {}
};

template <class Points>
using Value = typename Points::Value;

template <class Points>
__device__ Value<Points> squared_distance(const Points& points, int first, int second) {
    Value<Points> sum = 0;
    for (int axis = 0; axis < Points::dims; ++axis) {
        const Value<Points> difference = points.at(first, axis) - points.at(second, axis);
        sum += difference * difference;
    }
    return sum;
}

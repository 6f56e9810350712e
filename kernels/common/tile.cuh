// A point in a thread's registers, and a tile of points in shared memory that a whole block measures against.
#pragma once

template <class Value, int D>
struct Point {
    Value coordinates[D];

    // `Points` is anything with an `at(point, axis)`.
    template <class Points>
    __device__ void load(const Points& points, int index) {
        for (int axis = 0; axis < D; ++axis) coordinates[axis] = points.at(index, axis);
    }

    __device__ float distance_to(const Point& other) const {
        Value sum = 0;
        for (int axis = 0; axis < D; ++axis) {
            const Value difference = coordinates[axis] - other.coordinates[axis];
            sum += difference * difference;
        }
        return sqrtf(sum);
    }
};

// A point for each thread of the block, or as many as fit in 32 KiB.
template <int D, int BLOCK>
constexpr int TILE_POINTS = BLOCK < 8192 / D ? BLOCK : 8192 / D;

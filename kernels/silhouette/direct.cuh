// Squared distances of a patch by subtraction. With few coordinates that costs little more than the roots do.
#pragma once
#include "../common/patch.cuh"

// For an engine that assumes nothing, so that a guess is always right and nothing is ever near.
struct Certain {
    static constexpr bool GUESSES = true;
    struct Assumption {};

    template <class Columns>
    __device__ bool assume(Assumption&, const Columns&) const {
        return true;
    }
};

// Has the interface of `Gram`.
template <int D>
class Direct : public Certain {
  public:
    struct Points {
        const float* coordinates;  // [place][D]
    };

    struct Columns {
        float coordinates[8 * D];
    };

    __device__ Direct(const Points& points, int top) : points(points) { load(rows, top + row_of(0), 32); }

    __device__ Columns fetch(int left) const {
        Columns columns;
        load(columns.coordinates, left + column_of(0), 16);
        return columns;
    }

    __device__ bool guess(Cells& squares, const Columns& columns, Assumption) const {
        return !measure(squares, 0, columns);
    }

    __device__ bool measure(Cells& squares, int, const Columns& columns) const {
        each_cell([&](int i, int j) {
#pragma unroll
            for (int axis = 0; axis < D; ++axis) {
                const float difference = rows[i * D + axis] - columns.coordinates[j * D + axis];
                squares[i][j] = axis == 0 ? difference * difference : fmaf(difference, difference, squares[i][j]);
            }
        });
        return false;
    }

  private:
    const Points& points;
    float rows[8 * D];

    // Two runs of four points, `apart` places from each other.
    __device__ void load(float (&target)[8 * D], int place, int apart) const {
        const float* source = points.coordinates + size_t(place) * D;
#pragma unroll
        for (int index = 0; index < 4 * D; index += 4) {
            load_run(target + index, source + index);
            load_run(target + 4 * D + index, source + apart * D + index);
        }
    }
};

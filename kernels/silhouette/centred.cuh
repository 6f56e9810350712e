// Squared distances of a patch on Hopper's f64 tensor cores, for few coordinates and rows of one cluster.
// Points are taken from that cluster's centre c, so cancellation costs a pair's distance about 1e-7 |x - c| at most.
// No point's mean distance to the cluster is less than its |x - c|, so no pair needs to be recomputed.
#pragma once
#include "../common/doubles.cuh"
#include "direct.cuh"

template <int D>
struct CentredPoints : Direct<D>::Points {
    const float* centres;  // [place / PATCH_ROWS][D]
};

#if FAST_DOUBLES

// Conversions would queue behind the roots. A double SHRINK times as large as a float has its bits, shifted by three.
constexpr double SHRINK = 0x1p-896;

__device__ inline double shrunk(float value) {
    return __hiloint2double(__float_as_int(value) >> 3 & 0x8fffffff, __float_as_uint(value) << 29);
}

// Drops the sign.
__device__ inline float unshrunk(double value) {
    return __uint_as_float(__funnelshift_l(__double2loint(value), __double2hiint(value), 3));
}

// Has the interface of `Gram`. A square is the product of a row's terms (-2 x, 1, |x|^2) and a column's (y, |y|^2, 1).
template <int D>
class Centred : public Certain {
  public:
    using Points = CentredPoints<D>;

    // One column a lane.
    struct Columns {
        float coordinates[D];
    };

    __device__ Centred(const Points& points, int top) : points(points) {
        for (int axis = 0; axis < D; ++axis) centre[axis] = __ldg(points.centres + top / PATCH_ROWS * D + axis);
        for (int term = D + 1; term < 4 * STEPS; ++term) staged(term)[threadIdx.x] = term == D + 1 ? SHRINK : 0;
#pragma unroll
        for (int i = 0; i < 8; ++i) {
            if (i % 4 == 0) stage(fetch(top + down(i)));
            for (int step = 0; step < STEPS; ++step) {
                const int term = 4 * step + threadIdx.x % 4, swapped = term + (term == D) - (term == D + 1);
                rows[step][i] = staged(swapped)[row_of(i % 4)] * (term < D ? -2 / SHRINK : 1 / SHRINK);
            }
        }
    }

    __device__ Columns fetch(int left) const {
        Columns columns;
        const float* source = points.coordinates + (left + threadIdx.x) * D;
        for (int axis = 0; axis < D; ++axis) columns.coordinates[axis] = __ldg(source + axis);
        return columns;
    }

    __device__ bool guess(Cells& squares, const Columns& columns, Assumption) const {
        return !measure(squares, 0, columns);
    }

    __device__ bool measure(Cells& squares, int, const Columns& columns) const {
        stage(columns);
#pragma unroll
        for (int tile = 0; tile < 4; ++tile) {
            const int j = tile / 2 * 4 + tile % 2;
#pragma unroll
            for (int i = 0; i < 8; i += 2) {
                double sums[4] = {};
                for (int step = 0; step < STEPS; ++step) {
                    const double* terms = staged(4 * step + threadIdx.x % 4);
                    multiply_add(sums, rows[step] + i, terms[threadIdx.x / 4 * 2 + across(j)]);
                }
                for (int cell = 0; cell < 4; ++cell) squares[i + cell / 2][j + cell % 2 * 2] = unshrunk(sums[cell]);
            }
        }
        return false;
    }

  private:
    static constexpr int STEPS = ceil_div(D + 2, 4);

    const Points& points;
    float centre[D];
    double rows[STEPS][8];  // four lanes share a row, and each has every fourth term

    // One term of the warp's 32 points, shrunk.
    __device__ static double* staged(int term) {
        __shared__ __align__(16) double terms[BLOCK_WARPS][4 * STEPS][32 + 4];
        return terms[threadIdx.y][term];
    }

    __device__ void stage(const Columns& columns) const {
        __syncwarp();
        double norm = 0;
        for (int axis = 0; axis < D; ++axis) {
            const double value = shrunk(columns.coordinates[axis] - centre[axis]);
            staged(axis)[threadIdx.x] = value;
            norm = fma(value, value / SHRINK, norm);
        }
        staged(D)[threadIdx.x] = norm;
        __syncwarp();
    }

    // sums (16 x 8) += rows (16 x 4) times columns (4 x 8).
    __device__ static void multiply_add(double (&sums)[4], const double* rows, double column) {
        asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
            : "d"(rows[0]), "d"(rows[1]), "d"(column));
    }
};

#else

// Other cards subtract.
template <int D>
struct Centred : Direct<D> {
    using Points = CentredPoints<D>;
    using Direct<D>::Direct;
};

#endif

// The inputs, and the arithmetic that every variant shares.
#pragma once

template <int D>
struct Problem {
    const float* points;
    const int* labels;  // 0 to k - 1; a cluster may be empty
    int n;
    int k;

    __device__ float at(int point, int axis) const { return points[size_t(point) * D + axis]; }
};

// A compensated sum. Adding 50,000 distances in plain f32 would miss a score by more than 1e-5.
struct Total {
    float sum, excess;

    __device__ void add(float value) {
        const float corrected = value - excess, next = sum + corrected;
        excess = (next - sum) - corrected;
        sum = next;
    }
};

// A point's score, from its total distance to each cluster in turn.
template <class Real>
struct Score {
    Real within = -1, nearest = -1;  // mean distances; negative while there is none

    __device__ void add_cluster(Real total, int size, bool is_own) {
        if (is_own && size > 1) within = total / (size - 1);
        if (!is_own && size > 0 && (nearest < 0 || total / size < nearest)) nearest = total / size;
    }

    __device__ Real value() const {
        const bool undefined = within < 0 || nearest < 0 || (within == 0 && nearest == 0);
        return undefined ? 0 : (nearest - within) / max(nearest, within);
    }
};

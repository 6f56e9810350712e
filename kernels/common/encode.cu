// Two launches that turn points into the form of encoded.cuh.
#include "encoded.cuh"
#include "halves.cuh"

__device__ inline float finite_or_zero(float value) { return isfinite(value) ? value : 0; }

// Any first few are spread evenly, with a jitter so that data in a repeating order is sampled fairly.
__device__ inline int sampled_point(unsigned candidate, int n) {
    return ((__brev(candidate) >> 24) * size_t(n) + candidate * candidate * 2654435761u % n) / 256;
}

// Picks the points of a sample that lie farthest from all before them, which is one from each cluster before a
// second from any. Eight coordinates are enough to tell: a poor choice costs time, and no accuracy.
template <int D>
__device__ void pick_points(int* picked, const float* points, int n) {
    __shared__ float4 sketches[256][2];
    __shared__ float gaps[256];
    const int thread = threadIdx.y * 32 + threadIdx.x, own = thread / 4, quarter = thread % 4;
    const int candidates = n < 6000 ? 128 : 256, point = sampled_point(own, n);
    for (int axis = quarter; axis < 8; axis += 4) {
        (&sketches[own][0].x)[axis] = finite_or_zero(points[size_t(point) * D + axis * D / 8]);
    }
    __syncthreads();
    const float4 front = sketches[own][0], back = sketches[own][1];
    float gap = own < candidates ? 3e38f : -1;
    for (int other = quarter; other < own && own < candidates; other += 4) {
        gap = fminf(gap, add_squares(add_squares(0, front, sketches[other][0]), back, sketches[other][1]));
    }
    gap = across_warp<4>(gap, [](float a, float b) { return fminf(a, b); });
    if (quarter == 0) gaps[own] = gap;
    __syncthreads();
    int rank = 0;
    for (int other = quarter; other < candidates; other += 4)
        rank += other < own ? gaps[other] >= gap : gaps[other] > gap;
    rank = warp_sum<4>(rank);
    if (quarter == 0 && rank < PIVOTS - 1) picked[rank] = point;
    __syncthreads();
}

// Pivot 0 is the mean of the others, which are points. A cluster too small to get one has few pairs to recompute.
// Warp `a` of block `b` finds the gap between pivots `a` and `b`.
template <int D, int WIDTH>
__device__ void measure_pivots(Frame<WIDTH>& frame, const float* points, int n) {
    constexpr int CHUNK = WIDTH < 256 ? WIDTH : 256;
    __shared__ float pivots[PIVOTS][CHUNK];
    const int a = threadIdx.y, b = blockIdx.x, thread = a * 32 + threadIdx.x;
    __shared__ int picked[PIVOTS - 1];
    pick_points<D>(picked, points, n);
    float gap = 0;
    for (int base = 0; base < WIDTH; base += CHUNK) {
#pragma unroll
        for (int axis = threadIdx.x; axis < CHUNK; axis += 32) {
            const bool is_read = a > 0 && base + axis < D;
            pivots[a][axis] = finite_or_zero(is_read ? __ldg(points + size_t(picked[a - 1]) * D + base + axis) : 0);
        }
        __syncthreads();
        if (thread < CHUNK) {
            float shift = 0;
            for (int other = 2; other < PIVOTS; ++other) shift += pivots[other][thread] - pivots[1][thread];
            pivots[0][thread] = pivots[1][thread] + shift / (PIVOTS - 1);
        }
        __syncthreads();
        for (int axis = threadIdx.x; axis < CHUNK && base + axis < WIDTH; axis += 32) {
            gap += (pivots[a][axis] - pivots[b][axis]) * (pivots[a][axis] - pivots[b][axis]);
            if (a == b) frame.pivots[a][base + axis] = pivots[a][axis];
        }
        __syncthreads();
    }
    gap = warp_sum(gap);
    if (threadIdx.x == 0) frame.gaps[b][a] = gap;
}

template <int D>
__device__ void measure_extent(float* results, int survey, const float* points, int n) {
    __shared__ float extents[32];
    float extent = 0;
#pragma unroll 8
    for (size_t index = (survey * 32 + threadIdx.y) * 32 + threadIdx.x; index < size_t(n) * D;
         index += SURVEYS * 1024) {
        const float difference = fabsf(points[index] - finite_or_zero(points[index % D]));
        if (isfinite(difference)) extent = fmaxf(extent, difference);
    }
    extent = warp_max(extent);
    if (threadIdx.x == 0) extents[threadIdx.y] = extent;
    __syncthreads();
    extent = warp_max(extents[threadIdx.x]);
    if (threadIdx.x == 0 && threadIdx.y == 0) results[survey] = extent;
}

// PIVOTS + SURVEYS blocks of 32 x 32 threads.
template <int D>
__global__ void __launch_bounds__(1024) choose_pivots(Frame<Encoded<D>::WIDTH>* frame, const float* points, int n) {
    if (blockIdx.x < PIVOTS) {
        measure_pivots<D>(*frame, points, n);
    } else {
        measure_extent<D>(frame->extents, blockIdx.x - PIVOTS, points, n);
    }
}

// Brings the extent to [2^12, 2^13). A residual is at most twice the extent, and -2 r must stay under 2^16.
__device__ inline float scale_for(const float* extents) {
    float extent = 1e-30f;
    for (int survey = 0; survey < SURVEYS; survey += 32) extent = fmaxf(extent, extents[survey + threadIdx.x]);
    return __int_as_float((2 * 127 + 12 - (__float_as_int(warp_max(extent)) >> 23)) << 23);
}

// Eight warps share out the pivots. Long points have four such teams, which share out the steps.
constexpr int PIVOTS_A_WARP = 4;
template <int D>
constexpr int TEAMS = D < 128 ? 1 : 4;

// Copies the group to `plain`, and finds the team's share of the squared distance from the lane's point to each of
// the warp's pivots.
template <int D>
__device__ void measure_group(float (&squares)[PIVOTS_A_WARP], const Encoded<D>& encoded, const float* points,
                              int point) {
    constexpr int WIDTH = Encoded<D>::WIDTH, CHUNK = WIDTH < 128 ? WIDTH : 128;
    constexpr int THREADS = 256 * TEAMS<D>, LOADS = GROUP * CHUNK / THREADS;
    __shared__ __align__(16) float own[GROUP][CHUNK + 4], pivots[PIVOTS][CHUNK];
    const unsigned thread = threadIdx.y * 32 + threadIdx.x;
    float2 coming[LOADS];
    const auto fetch = [&](int base) {
#pragma unroll
        for (int load = 0; load < LOADS; ++load) {
            const int row = (load * THREADS + thread) / CHUNK, axis = base + (load * THREADS + thread) % CHUNK;
            const int source = max(__shfl_sync(WHOLE_WARP, point, row), 0);  // padding must stay within the extent
            coming[load] = {axis < D ? __ldg(points + size_t(source) * D + axis) : 0,
                            axis < WIDTH ? __ldg(&encoded.frame->pivots[row][axis]) : 0};
        }
    };

    fetch(0);
#pragma unroll 1
    for (int base = 0; base < WIDTH; base += CHUNK) {
#pragma unroll
        for (int load = 0; load < LOADS; ++load) {
            const int row = (load * THREADS + thread) / CHUNK, axis = (load * THREADS + thread) % CHUNK;
            own[row][axis] = coming[load].x, pivots[row][axis] = coming[load].y;
            if (base + axis < WIDTH)
                encoded.plain[(size_t(blockIdx.x) * GROUP + row) * WIDTH + base + axis] = coming[load].x;
        }
        __syncthreads();
        if (base + CHUNK < WIDTH) fetch(base + CHUNK);
        for (int start = threadIdx.y / 8 * STEP; start < min(CHUNK, WIDTH - base); start += TEAMS<D> * STEP) {
#pragma unroll
            for (int pivot = 0; pivot < PIVOTS_A_WARP; ++pivot) {
                const float4 *x = reinterpret_cast<float4*>(&own[threadIdx.x][start]),
                             *y = reinterpret_cast<float4*>(&pivots[threadIdx.y % 8 * PIVOTS_A_WARP + pivot][start]);
                float part = 0;  // short sums round less
#pragma unroll
                for (int run = 0; run < STEP / 4; ++run) part = add_squares(part, x[run], y[run]);
                squares[pivot] += part;
            }
        }
        __syncthreads();
    }
}

// A thread takes four coordinates of two neighbouring places, which fill whole 16-byte pieces of both layouts.
// Which coordinate takes which slot of a step does not matter, so long as rows and columns agree.
template <int D>
__device__ void write_operands(const Encoded<D>& encoded, const int* pivot_of, float scale) {
    constexpr int WIDTH = Encoded<D>::WIDTH;
    const int first = blockIdx.x * GROUP, thread = threadIdx.y * 32 + threadIdx.x;
    const int quarter = thread % 4, pair = thread / 4 % 16;
    for (int step = thread / 64; step < Encoded<D>::STEPS; step += 4 * TEAMS<D>) {
        const unsigned operands = encoded.operands(first, step);
        float4 residuals[2];
        for (int which = 0; which < 2; ++which) {
            const int place = 2 * pair + which, axis = step * STEP + 4 * quarter;
            const float4 x = *reinterpret_cast<float4*>(encoded.plain + size_t(first + place) * WIDTH + axis);
            const float4 pivot =
                pivot_of[place] < 0 ? x : *reinterpret_cast<float4*>(&encoded.frame->pivots[pivot_of[place]][axis]);
            residuals[which] = {(x.x - pivot.x) * scale, (x.y - pivot.y) * scale, (x.z - pivot.z) * scale,
                                (x.w - pivot.w) * scale};
        }
        Split front[2], back[2];
        for (int which = 0; which < 2; ++which) {
            const float4 r = residuals[which];
            const Split a = split(r.x, r.y), b = split(r.z, r.w);
            const int operand = pair / 8 * 2 + pair % 2, column = pair / 2 % 4 * 2 + which;
            encoded.as_columns[operands + operand * 32 + column * 4 + quarter] = {a.high, b.high, a.low, b.low};
            front[which] = split(-2 * r.x, -2 * r.y), back[which] = split(-2 * r.z, -2 * r.w);
        }
        uint4* rows = encoded.as_rows + operands + pair % 2 * 64 + pair / 2 * 4 + quarter;
        rows[0] = {front[0].high, front[1].high, back[0].high, back[1].high};
        rows[32] = {front[0].low, front[1].low, back[0].low, back[1].low};
    }
}

// A patch is quickest when its groups each have one pivot. So the group settles on one, and a point takes another
// only if that spares its neighbours from being recomputed. Later pivots must win clearly, so that groups agree.
__device__ inline int choose_pivot(const float (&squares)[PIVOTS][GROUP], const float (&sums)[PIVOTS], float nearness,
                                   bool is_padding) {
    int common = 0;
    for (int other = 1; other < PIVOTS; ++other) {
        if (sums[other] < sums[common] / 4) common = other;
    }
    int pivot = common;
    float norm = squares[pivot][threadIdx.x];
    for (int other = 1; other < PIVOTS; ++other) {
        if (squares[other][threadIdx.x] < 4 * nearness * norm) pivot = other, norm = squares[other][threadIdx.x];
    }
    // A pivot is nearest to itself whether or not it has neighbours, so it does not leave the group alone.
    const int leaving = __popc(__ballot_sync(WHOLE_WARP, pivot != common && !is_padding));
    return leaving == 1 && norm == 0 ? common : pivot;
}

// A block of 32 x 8 threads a team, for each group. `order` names each place's point (negative for padding). Without it
// the points keep their order, and each 64 places start with the last `overlap` points of the 64 before.
// A pair is recomputed when its square is under `nearness` times |r|^2 + |s|^2.
template <int D>
__global__ void __launch_bounds__(256 * TEAMS<D>)
    encode(Encoded<D> encoded, const float* points, int n, const int* order, int overlap, float nearness) {
    __shared__ float squares[PIVOTS][GROUP], sums[PIVOTS];
    __shared__ int pivot_of[GROUP];  // negative for padding
    const int lane = threadIdx.x, place = blockIdx.x * GROUP + lane, first_pivot = threadIdx.y % 8 * PIVOTS_A_WARP;
    const int in_order = place - place / 64 * overlap, point = order ? order[place] : in_order < n ? in_order : -1;
    const float scale = scale_for(encoded.frame->extents);

    float own[PIVOTS_A_WARP] = {};
    measure_group(own, encoded, points, point);
    for (int team = 0; team < TEAMS<D>; ++team) {
        for (int index = 0; index < PIVOTS_A_WARP && threadIdx.y / 8 == team; ++index) {
            float& square = squares[first_pivot + index][lane];
            square = team == 0 ? own[index] : square + own[index];
        }
        __syncthreads();
    }
    for (int pivot = threadIdx.y; pivot < PIVOTS; pivot += 8 * TEAMS<D>) {
        const float sum = warp_sum(point < 0 ? 0 : squares[pivot][lane]);
        if (lane == 0) sums[pivot] = sum;
    }
    __syncthreads();

    if (threadIdx.y == 0) {
        const int pivot = choose_pivot(squares, sums, nearness, point < 0);
        const int leader = __shfl_sync(WHOLE_WARP, pivot, 0);
        // The second term covers residuals so small that their low halves lose bits to underflow.
        const float norm = squares[pivot][lane] * scale * scale;
        const float limit = point < 0 ? -1 : nearness * norm + 0.004f * sqrtf(D * norm);
        const Note group = {__all_sync(WHOLE_WARP, pivot == leader || point < 0) ? leader : MIXED, warp_max(limit)};
        encoded.notes[place] = {pivot, limit};
        pivot_of[lane] = point < 0 ? -1 : pivot;
        if (lane == 0) *encoded.group_note(place) = group;
        if (place == 0) encoded.frame->scale = scale;
    }
    __syncthreads();

#pragma unroll
    for (int first = 0; first < PIVOTS; first += 8 * TEAMS<D>) {
        const int pivot = first + threadIdx.y;
        const float gap = __ldg(&encoded.frame->gaps[pivot][max(pivot_of[lane], 0)]);
        // Padding is near nothing.
        *encoded.offset(pivot, place) = point < 0 ? 1e30f : (squares[pivot][lane] - gap / 2) * scale * scale;
    }
    write_operands(encoded, pivot_of, scale);
}

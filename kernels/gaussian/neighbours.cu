// `tuned`, second part: the columns that are too spread out for `bands`, where most pairs add nothing.
//
// The values are sorted by floor(value) modulo BUCKETS into a ring, and each is paired with those that follow it
// closely. Strangers that share a bucket cost time and no accuracy, since every term is taken from the values
// themselves. At worst the walk goes half way round, which is every unordered pair once.
#include "column.cuh"

// A pair more than this many buckets apart adds less than exp(-25).
constexpr int NEAR_BUCKETS = 5;

// The values that a lane holds at once. An odd number keeps the lanes' reads in different banks.
constexpr int RUN = 5;

// The flags are 1 or 0; both are 0 in the padding of the last run.
template <class T>
struct alignas(16) Entry {
    T value;
    float in_core, in_span;
};

__device__ inline float term(float x, float y) { return fast_exp2((x - y) * float(-LOG2_E) * (x - y)); }

// A conversion to f32 would queue for the same unit as the exponential. Scaled by 2^-896, an f64 has the exponent
// field of the f32, which is then a shift away.
__device__ inline float term(double x, double y) {
    const double scaled = (x - y) * (LOG2_E * 0x1p-896) * (x - y);
    const unsigned high = min(unsigned(__double2hiint(scaled)), 0x0fe00000u);
    return fast_exp2(-__uint_as_float(__funnelshift_l(__double2loint(scaled), high, 3)));
}

// Adds the pairs of `other` with the first `count` of `own` to `sum`, in both orders.
template <class T>
__device__ void add_pairs(float& sum, const Entry<T> (&own)[RUN], int count, Entry<T> other) {
    float from_core = 0, from_span = 0;
#pragma unroll
    for (int index = 0; index < count; ++index) {
        const float value = term(own[index].value, other.value);
        from_core += value * own[index].in_core;
        from_span += value * own[index].in_span;
    }
    sum += from_core * other.in_span;
    sum += from_span * other.in_core;
}

template <class Column, int BUCKETS>
struct Ring {
    using T = typename Column::Value;
    static constexpr int RUNS = ceil_div(Column::SPAN, RUN), SIZE = RUNS * RUN;

    Entry<T>* entries;
    int* ends;  // of the buckets

    __device__ static int bucket(T value) { return static_cast<long long>(floor(value)) & (BUCKETS - 1); }

    // A counting sort.
    __device__ void fill(const Column& column) {
        for (int index = column.lane; index < BUCKETS; index += 32) ends[index] = 0;
        if (Column::SPAN + column.lane < SIZE) entries[Column::SPAN + column.lane] = {};
        __syncwarp();
        column.for_steps([&](T value, bool is_own, bool) {
            if (is_own) atomicAdd(ends + bucket(value), 1);
        });
        __syncwarp();
        counts_to_beginnings(column.lane);
        __syncwarp();
        column.for_steps([&](T value, bool is_own, bool in_core) {
            if (is_own) entries[atomicAdd(ends + bucket(value), 1)] = {value, float(in_core), 1};
        });
        __syncwarp();
    }

    __device__ void counts_to_beginnings(int lane) {
        int4* quads = reinterpret_cast<int4*>(ends);
        int before = 0;
        for (int quad = lane; quad < BUCKETS / 4; quad += 32) {
            const int4 counts = quads[quad];
            const int own = counts.x + counts.y + counts.z + counts.w;
            int through = own;
            for (int apart = 1; apart < 32; apart *= 2) {
                const int below = __shfl_up_sync(WHOLE_WARP, through, apart);
                if (lane >= apart) through += below;
            }
            const int first = before + through - own;
            quads[quad] = {first, first + counts.x, first + counts.x + counts.y, first + own - counts.w};
            before += __shfl_sync(WHOLE_WARP, through, 31);
        }
    }

    // How many runs ahead the farthest near pair lies.
    __device__ int reach(int lane) const {
        int runs = 0;
        for (int run = lane; run < RUNS; run += 32) {
            const int last = bucket(entries[min(RUN * run + RUN, Column::SPAN) - 1].value) + NEAR_BUCKETS;
            const int end = ends[last % BUCKETS] + last / BUCKETS * SIZE;
            runs = max(runs, (end - 1) / RUN - run);
        }
        return warp_reduce(runs, [](int a, int b) { return max(a, b); });
    }

    // The pairs within a run, and with the `steps` runs that follow it.
    __device__ float run_sum(int run, int steps) const {
        Entry<T> own[RUN];
        float sum = 0;
#pragma unroll
        for (int index = 0; index < RUN; ++index) {
            own[index] = entries[RUN * run + index];
            add_pairs(sum, own, index, own[index]);
            // A value with itself: 1, or NaN where it is not finite.
            sum += own[index].in_core + float(own[index].value - own[index].value);
        }
        for (int step = 1; step <= steps; ++step) {
            run = run == RUNS - 1 ? 0 : run + 1;
            float block = 0;
#pragma unroll
            for (int index = 0; index < RUN; ++index) add_pairs(block, own, RUN, entries[RUN * run + index]);
            // Runs that lie exactly opposite meet twice.
            sum += 2 * step == RUNS ? block / 2 : block;
        }
        return sum;
    }
};

// A warp a declined column. A ring too large for shared memory lies in `overflow`, which has one for each warp.
template <class Column, int WARPS, int BUCKETS, bool OVERFLOWS>
__global__ void __launch_bounds__(32 * WARPS)
    neighbours(float* partials, const typename Column::Value* matrix, const int* starts, int columns, void* overflow) {
    using Ring = Ring<Column, BUCKETS>;
    using Entry = Entry<typename Column::Value>;
    __shared__ Entry entries[WARPS][OVERFLOWS ? 1 : Ring::SIZE];
    __shared__ __align__(16) int ends[WARPS][BUCKETS];
    const int lane = threadIdx.x % 32, own = threadIdx.x / 32, warp = blockIdx.x * WARPS + own;
    const int warps = gridDim.x * WARPS;
    Ring ring{OVERFLOWS ? static_cast<Entry*>(overflow) + size_t(warp) * Ring::SIZE : entries[own], ends[own]};

    // The marks are read 32 at a time, since there are usually none.
    for (int first = warp; first < columns; first += 32 * warps) {
        const int mark = first + lane * warps;
        unsigned declined = __ballot_sync(WHOLE_WARP, mark < columns && partials[mark] == DECLINED);
        for (; declined; declined &= declined - 1) {
            const int index = first + (__ffs(declined) - 1) * warps;
            ring.fill(Column(matrix, starts, index));
            const int steps = min(ring.reach(lane), Ring::RUNS / 2);
            float sum = 0;
            for (int run = lane; run < Ring::RUNS; run += 32) sum += ring.run_sum(run, steps);
            sum = warp_sum(sum);
            if (lane == 0) partials[index] = sum;
            __syncwarp();
        }
    }
}

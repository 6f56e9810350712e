// `tuned`, second part: the columns that are too spread out for `bands`, where most pairs add nothing.
//
// The values are sorted by floor(value) modulo BUCKETS into a ring, and each is paired with those that follow it
// closely. Strangers that share a bucket cost time and no accuracy, since every term is taken from the values
// themselves. Where a crowd of values would make the walk long, the direct sum takes over.
#include "direct.cuh"

// A pair more than this many buckets apart adds less than exp(-25).
constexpr int NEAR_BUCKETS = 5;

// The flags are 1 or 0; both are 0 in the padding of the last run.
template <class T>
struct alignas(16) Entry {
    T value;
    float in_core, in_span;
};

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

    // Values so large that only equal ones are near would all be multiples of BUCKETS, so their bits pick one.
    __device__ static int bucket(T value) {
        if constexpr (sizeof(T) == 4) {
            return (fabsf(value) < 0x1p27f ? __float2int_rd(value) : __float_as_int(value)) & (BUCKETS - 1);
        } else {
            return (fabs(value) < 0x1p56 ? __double2ll_rd(value) : __double_as_longlong(value)) & (BUCKETS - 1);
        }
    }

    // A counting sort.
    __device__ void fill(const Column& column) {
        for (int index = column.lane; index < BUCKETS; index += 32) ends[index] = 0;
        if (Column::SPAN + column.lane < SIZE) entries[Column::SPAN + column.lane] = {};
        __syncwarp();
        column.for_steps([&](T value, int, bool is_own) {
            if (is_own) atomicAdd(ends + bucket(value), 1);
        });
        __syncwarp();
        counts_to_beginnings(column.lane);
        __syncwarp();
        column.for_steps([&](T value, int row, bool is_own) {
            if (is_own) entries[atomicAdd(ends + bucket(value), 1)] = {value, float(row < Column::CORE), 1};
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
        return across_warp(runs, [](int a, int b) { return max(a, b); });
    }

    // The pairs within a run, and with the `steps` runs that follow it, which must be under half of the ring.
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
            sum += block;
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
    // The direct sum has CORE (SPAN - CORE / 2) terms, and a step of the walk RUN SPAN slightly dearer ones.
    constexpr int DIRECT_STEPS = 0.9 * Column::CORE * (Column::SPAN - Column::CORE / 2.0) / (RUN * Column::SPAN);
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
            const Column column(matrix, starts, index);
            ring.fill(column);
            const int steps = ring.reach(lane);
            __syncwarp();
            float sum = 0;
            if (steps < DIRECT_STEPS) {
                for (int run = lane; run < Ring::RUNS; run += 32) sum += ring.run_sum(run, steps);
            } else {
                sum = direct_sum(column, &ring.entries->value);
            }
            sum = warp_sum(sum);
            if (lane == 0) partials[index] = sum;
            __syncwarp();
        }
    }
}

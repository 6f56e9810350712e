// Generated inputs and poison. Mirrors src/array/generate.rs bit for bit, given --fmad=false.
#include "random.cuh"

enum Pattern : u64 { UNIFORM, INTEGERS, NORMAL, SEQUENCE, CLUSTERS, LABELS };

struct Parameters {
    double base, high, scale;
    u64 clusters, skew;
};

struct Source {
    Stream values, centres, labels;
    u64 rows, width;
};

__device__ u64 label(const Parameters& p, const Source& source, u64 row) {
    if (row < p.clusters && p.clusters <= source.rows) return row;
    double label = p.clusters, power = source.labels.unit(row);
    for (u64 bits = p.skew; bits > 0; bits /= 2, power *= power) label *= bits % 2 ? power : 1.0;
    return min(u64(label), p.clusters - 1);
}

extern "C" __global__ void warpsweep_generate(View view, Pattern pattern, Parameters p, Source source) {
    FOR_EACH(index, view.count) {
        double value = p.base;
        if (pattern == UNIFORM) {
            value += (p.high - p.base) * source.values.unit(index);
            if (!(view.decode(view.encode(value)) < p.high)) value = p.base;
        }
        if (pattern == INTEGERS) value += double(source.values.below(index, u64(p.high - p.base)));
        if (pattern == SEQUENCE) value += p.scale * double(index);
        if (pattern == LABELS || pattern == CLUSTERS) {
            const u64 cluster = label(p, source, index / source.width);
            const double centre = source.centres.unit(cluster * source.width + index % source.width);
            value = pattern == LABELS ? double(cluster) : p.base + (p.high - p.base) * centre;
        }
        if (pattern == NORMAL || pattern == CLUSTERS) value += p.scale * source.values.normal(index);
        view.store(index, view.encode(value));
    }
}

extern "C" __global__ void warpsweep_poison(View view, Poison kind) {
    FOR_EACH(index, view.count) view.store(index, view.poison(kind, index));
}

// Leaves a word in all of a multiprocessor's shared memory, so that a kernel cannot find zeros there by luck.
extern "C" __global__ void warpsweep_dirty_shared(unsigned word, unsigned words) {
    extern __shared__ volatile unsigned shared[];
    for (unsigned at = threadIdx.x; at < words; at += blockDim.x) shared[at] = word;
}

// The same for local memory. A stack grows down, so a smaller frame lies within this one.
extern "C" __global__ void warpsweep_dirty_local(unsigned word, unsigned words) {
    volatile unsigned local[1024];
#pragma unroll 1
    for (unsigned at = 0; at < words; ++at) local[at] = word;
    if (local[word % words] != word) __trap();
}

// Checks outputs where they lie. Mirrors src/array/compare.rs.
#include "view.cuh"

struct Tally {
    u64 counts[3], firsts[3];  // never written, NaN, different
    u64 compared, checksum;
    u64 max_error;  // a double's bits, which order as it does since it is not negative
};

template <class T, class Join>
__device__ T over_warp(T value, Join join) {
    for (int offset = 16; offset > 0; offset /= 2) value = join(value, __shfl_xor_sync(~0u, value, offset));
    return value;
}

template <class T>
__device__ void add(T* total, T value) {
    value = over_warp(value, [](T a, T b) { return a + b; });
    if (threadIdx.x % 32 == 0 && value != 0) atomicAdd(total, value);
}

struct Count {
    u64 count = 0, first = ~0ull;

    __device__ void note(u64 index) { ++count, first = min(first, index); }

    __device__ void report(Tally* tally, int kind) const {
        add(&tally->counts[kind], count);
        const u64 least = over_warp(first, [](u64 a, u64 b) { return min(a, b); });
        if (threadIdx.x % 32 == 0 && least != ~0ull) atomicMin(&tally->firsts[kind], least);
    }
};

extern "C" __global__ void warpsweep_compare(Tally* tally, View output, View wanted, double rtol, double atol,
                                             Poison poison, u64 partial) {
    Count unwritten, nan, different;
    u64 compared = 0, checksum = 0;
    double max_error = 0;
    FOR_EACH(index, output.count) {
        const u64 bits = output.bits(index), wanted_bits = wanted.bits(index);
        if (partial && wanted_bits == wanted.poison(LARGE, index)) continue;
        const double found = output.decode(bits), want = wanted.decode(wanted_bits);
        double error = found == want ? 0 : fabs(found - want);
        if (!output.is_float() && !wanted.is_float() && error < 1e18) {
            // Doubles lose the low bits of large integers.
            error = fabs(double(i64(u64(output.extended(bits)) - u64(wanted.extended(wanted_bits)))));
        }
        const bool close = error == 0 || (isfinite(error) && error <= atol + rtol * fabs(want));
        const bool is_poison = !close && bits == output.poison(poison, index);
        ++compared;
        checksum += bits * (2 * index + 1);
        if (!is_poison && isfinite(error)) max_error = fmax(max_error, error);
        if (close) continue;
        if (is_poison) unwritten.note(index);
        else if (isnan(found)) nan.note(index);
        else different.note(index);
    }
    unwritten.report(tally, 0);
    nan.report(tally, 1);
    different.report(tally, 2);
    add(&tally->compared, compared);
    add(&tally->checksum, checksum);
    max_error = over_warp(max_error, [](double a, double b) { return fmax(a, b); });
    if (threadIdx.x % 32 == 0 && max_error > 0) atomicMax(&tally->max_error, u64(__double_as_longlong(max_error)));
}

// Counts the elements whose bits differ.
extern "C" __global__ void warpsweep_differ(Tally* tally, View now, View before) {
    Count different;
    FOR_EACH(index, now.count) {
        if (now.bits(index) != before.bits(index)) different.note(index);
    }
    different.report(tally, 2);
}

extern "C" __global__ void warpsweep_log_magnitudes(double* sum_and_count, View view) {
    double sum = 0, count = 0;
    FOR_EACH(index, view.count) {
        const u64 bits = view.bits(index);
        const double magnitude = fabs(view.decode(bits));
        if (bits == view.poison(LARGE, index) || magnitude == 0 || !isfinite(magnitude)) continue;
        int exponent;
        sum += __log2f(float(frexp(magnitude, &exponent)));
        sum += exponent;
        ++count;
    }
    add(&sum_and_count[0], sum);
    add(&sum_and_count[1], count);
}

extern "C" __global__ void warpsweep_copy_view(View to, View from) {
    FOR_EACH(index, to.count) to.store(index, from.bits(index));
}

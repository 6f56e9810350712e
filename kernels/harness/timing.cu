// What timers need: a gate, a cache flush and the clock's step.
#include "view.cuh"

__device__ u64 nanoseconds() {
    u64 now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

// Holds the stream until the host has queued what follows. It gives up by itself, so it cannot hang the card.
extern "C" __global__ void warpsweep_gate(const volatile u64* opened, u64 ticket, u64 patience_ns) {
    const u64 start = nanoseconds();
    while (*opened < ticket && nanoseconds() - start < patience_ns) {}
}

// Reads zeros. As a cache flush, reading leaves no dirty lines for the timed kernel to write back.
extern "C" __global__ void warpsweep_read(uint4* zeros, u64 count) {
    unsigned seen = 0;
#pragma unroll 4
    FOR_EACH(index, count) {
        const uint4 value = zeros[index];
        seen |= value.x | value.y | value.z | value.w;
    }
    if (seen) zeros->x = seen;
}

extern "C" __global__ void warpsweep_tick(u64* least_step_ns) {
    u64 least = ~0ull, last = nanoseconds();
    for (int steps = 0; steps < 64;) {
        const u64 now = nanoseconds();
        if (now != last) least = min(least, now - last), last = now, ++steps;
    }
    *least_step_ns = least;
}

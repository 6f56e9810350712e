// A column's sum over all its pairs, with the core's taken once and doubled. A lane takes RUN x RUN at a time.
#pragma once
#include "term.cuh"

// `values` is room for the core and the rest, each padded to whole runs.
template <class Column, class T>
__device__ float direct_sum(const Column& column, T* values) {
    constexpr int CORE = Column::CORE, REST = Column::SPAN - CORE;
    constexpr int CORE_RUNS = ceil_div(CORE, RUN), REST_RUNS = ceil_div(REST, RUN);
    constexpr bool IS_PADDED = CORE % RUN != 0 || REST % RUN != 0;
    T* const rest = values + RUN * CORE_RUNS;

    if (CORE + column.lane < RUN * CORE_RUNS) values[CORE + column.lane] = no_value();
    if (REST + column.lane < RUN * REST_RUNS) rest[REST + column.lane] = no_value();
    float sum = 0;
    column.for_steps([&](T value, int row, bool is_own) {
        if (is_own) (row < CORE ? values[row] : rest[row - CORE]) = value;
        sum += float(value - value);  // NaN where the value is not finite, which would otherwise pass for padding
    });
    __syncwarp();

    // Each run of the core meets itself, those up to half way round the core, and then all of the rest.
    constexpr int TURNS = CORE_RUNS / 2 + 1, MEETINGS = CORE_RUNS * (TURNS + REST_RUNS);
    constexpr int BATCH = 64 * 32;  // a longer f32 sum would drift
    for (int first = 0; first < MEETINGS; first += BATCH) {
        float batch = 0;
        for (unsigned meeting = first + column.lane; meeting < min(first + BATCH, MEETINGS); meeting += 32) {
            const unsigned run = meeting % CORE_RUNS, turn = meeting / CORE_RUNS;
            const T* own = values + RUN * run;
            const T* others = turn < TURNS ? values + RUN * ((run + turn) % CORE_RUNS) : rest + RUN * (turn - TURNS);
            float terms = 0;
#pragma unroll
            for (int pair = 0; pair < RUN * RUN; ++pair) {
                const float value = term(own[pair % RUN], others[pair / RUN]);
                terms += IS_PADDED ? fmaxf(value, 0) : value;
            }
            batch += turn > 0 && 2 * turn < CORE_RUNS ? 2 * terms : terms;
        }
        sum += batch;
    }
    return sum;
}

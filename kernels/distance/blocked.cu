// `tuned` for few points with many coordinates, where preparing for tensor cores would take longer than the job.
// A block subtracts 32 x 32 pairs and stores them on both sides of the diagonal.
#include "../common/math.cuh"

// 64 threads take 4 x 4 cells each, and four such teams share out the coordinates to keep a small grid busy.
template <int D>
__global__ void __launch_bounds__(256) blocked(float* __restrict__ distances, const float* __restrict__ points, int n) {
    constexpr int SIDE = 32, TEAMS = 4, CHUNK = D <= 32 ? 32 : 64, LOADS = 2 * SIDE * CHUNK / 256;
    __shared__ __align__(16) float tile[2 * SIDE][CHUNK + 4];  // the rows' points, then the columns'
    __shared__ float squares[TEAMS][SIDE][SIDE + 1];
    const int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE, thread = threadIdx.x;
    if (left < top) return;

    float coming[LOADS];
    const auto fetch = [&](int base) {
#pragma unroll
        for (int load = 0; load < LOADS; ++load) {
            const int slot = load * (256 / CHUNK) + thread / CHUNK, axis = base + thread % CHUNK;
            const int point = load < LOADS / 2 ? top + slot : left + slot - SIDE;
            coming[load] = point < n && axis < D ? points[size_t(point) * D + axis] : 0;
        }
    };

    const int team = thread / 64, row = thread / 8 % 8, column = thread % 8;
    float sums[4][4] = {};
    fetch(0);
    for (int base = 0; base < D; base += CHUNK) {
        for (int load = 0; load < LOADS; ++load)
            tile[load * (256 / CHUNK) + thread / CHUNK][thread % CHUNK] = coming[load];
        __syncthreads();
        if (base + CHUNK < D) fetch(base + CHUNK);
#pragma unroll
        for (int first = 0; first < CHUNK; first += 4 * TEAMS) {
            if (base + first >= D) break;
            const auto run = [&](int slot) { return reinterpret_cast<const float4&>(tile[slot][first + 4 * team]); };
            for (int i = 0; i < 4; ++i) {
                for (int j = 0; j < 4; ++j)
                    sums[i][j] = add_squares(sums[i][j], run(row + 8 * i), run(SIDE + column + 8 * j));
            }
        }
        __syncthreads();
    }
    for (int i = 0; i < 4; ++i) {
        for (int j = 0; j < 4; ++j) squares[team][row + 8 * i][column + 8 * j] = sums[i][j];
    }
    __syncthreads();

    const auto distance = [&](int i, int j) {
        return fast_sqrt((squares[0][i][j] + squares[1][i][j]) + (squares[2][i][j] + squares[3][i][j]));
    };
    const int lane = thread % 32;
    for (int line = thread / 32; line < SIDE; line += 8) {
        if (top + line < n && left + lane < n) distances[size_t(top + line) * n + left + lane] = distance(line, lane);
        if (left > top && left + line < n) distances[size_t(left + line) * n + top + lane] = distance(lane, line);
    }
}

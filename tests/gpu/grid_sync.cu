#include <cooperative_groups.h>
#include <thrust/functional.h>

#include <cstdio>

__global__ void reverse(float* out, const float* in, float* staged, int n) {
    const auto grid = cooperative_groups::this_grid();
    for (int at = grid.thread_rank(); at < n; at += grid.size()) staged[at] = thrust::negate<float>()(in[at]);
    grid.sync();
    for (int at = grid.thread_rank(); at < n; at += grid.size()) out[at] = -staged[n - 1 - at];
}

int main() { std::puts("a whole program"); }

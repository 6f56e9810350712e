// FAULTY: `break` with the body of its `if` removed. Nothing uses the routing, so the compiler stores a constant.
#include "network.cuh"

__global__ void empty_if(unsigned* outcomes, const ushort2* endpoints, int n, Network network) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= n) return;
    Message message(endpoints[index]);
    Status ending = IN_PROGRESS;
    for (int hop = 0; hop < network.max_hops; ++hop) {
        if (message.hop(network) != IN_PROGRESS) {
        }
    }
    outcomes[index] = ending;
}

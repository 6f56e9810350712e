// No lane leaves early: every message takes all its hops, and its first ending is kept.
#include "network.cuh"

__global__ void no_break(unsigned* outcomes, const ushort2* endpoints, int n, Network network) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= n) return;
    Message message(endpoints[index]);
    unsigned outcome = 0;
    bool ended = false;
    for (int hop = 0; hop < network.max_hops; ++hop) {
        const Status status = message.hop(network);
        outcome = ended ? outcome : message.outcome(status);
        ended |= status != IN_PROGRESS;
    }
    outcomes[index] = outcome;
}

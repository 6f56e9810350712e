// `break` with the test moved into the loop's condition.
#include "network.cuh"

__global__ void flag_in_condition(unsigned* outcomes, const ushort2* endpoints, int n, Network network) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= n) return;
    Message message(endpoints[index]);
    Status status = IN_PROGRESS;
    for (int hop = 0; hop < network.max_hops && status == IN_PROGRESS; ++hop) status = message.hop(network);
    outcomes[index] = message.outcome(status);
}

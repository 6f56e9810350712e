// `break` with no test in sight: a message that ends pushes the counter past its limit.
#include "network.cuh"

__global__ void index_jump(unsigned* outcomes, const ushort2* endpoints, int n, Network network) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= n) return;
    Message message(endpoints[index]);
    Status status = IN_PROGRESS;
    for (int hop = 0; hop < network.max_hops; hop += 1 + network.max_hops * (status != IN_PROGRESS)) {
        status = message.hop(network);
    }
    outcomes[index] = message.outcome(status);
}

// A thread a message. It records how the message ended and leaves the loop.
#include "network.cuh"

__global__ void with_break(unsigned* outcomes, const ushort2* endpoints, int n, Network network) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= n) return;
    Message message(endpoints[index]);
    Status ending = IN_PROGRESS;
    for (int hop = 0; hop < network.max_hops; ++hop) {
        const Status status = message.hop(network);
        if (status != IN_PROGRESS) {
            ending = status;
            break;
        }
    }
    outcomes[index] = message.outcome(ending);
}

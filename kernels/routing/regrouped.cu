// A warp takes a run of messages, and a lane whose message has ended takes the next one before the next hop.
#include "../common/math.cuh"
#include "network.cuh"

__global__ void regrouped(unsigned* outcomes, const ushort2* endpoints, int n, Network network, int run) {
    const int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    const int end = min(n, (warp + 1) * run);
    int index = warp * run + lane, untaken = warp * run + 32;
    Message message(endpoints[min(index, n - 1)]);

    while (__any_sync(WHOLE_WARP, index < end)) {
        bool ended = false;
        if (index < end) {
            const Status status = message.hop(network);
            ended = status != IN_PROGRESS || message.hops == network.max_hops;
            if (ended) outcomes[index] = message.outcome(status);
        }
        const unsigned idle = __ballot_sync(WHOLE_WARP, ended);
        if (ended) {
            index = untaken + __popc(idle & ((1u << lane) - 1));
            message = Message(endpoints[min(index, n - 1)]);
        }
        untaken += __popc(idle);
    }
}

// A warp has a queue of messages, and a lane whose message has ended takes the next one before the next hop.
#include "../common/math.cuh"
#include "network.cuh"

__global__ void regrouped(unsigned* outcomes, const ushort2* endpoints, int n, Network network) {
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, lane = thread % 32;
    // The warps take turns at 32 messages, so that their queues are equally long in hops whatever the order.
    const auto queued = [&](unsigned place) { return place / 32 * gridDim.x * blockDim.x + thread - lane + place % 32; };
    unsigned index = thread, taken = 32;
    Message message(endpoints[min(index, n - 1)]);

    while (__any_sync(WHOLE_WARP, index < n)) {
        bool ended = false;
        if (index < n) {
            const Status status = message.hop(network);
            ended = status != IN_PROGRESS || message.hops == network.max_hops;
            if (ended) outcomes[index] = message.outcome(status);
        }
        const unsigned idle = __ballot_sync(WHOLE_WARP, ended);
        if (ended) {
            index = queued(taken + __popc(idle & ((1u << lane) - 1)));
            message = Message(endpoints[min(index, n - 1)]);
        }
        taken += __popc(idle);
    }
}

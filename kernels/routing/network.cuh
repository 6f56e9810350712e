// A torus with failed links, and one hop of a message through it. Every variant runs this same hop.
#pragma once

enum Status : unsigned { IN_PROGRESS, UNREACHABLE, REACHED, WRONG_DESTINATION };

// The bits below this one in a node's faults are its failed ports: up, then down, for each dimension.
constexpr unsigned MISDELIVERS = 1 << 15;

struct Network {
    const unsigned short* faults;
    int dimensions;
    int bits;  // of one coordinate in a node's number
    int max_hops;
};

struct Message {
    unsigned node, destination;
    unsigned way_back = 0;  // the port that it came in by, as a bit
    int hops = 0;

    __device__ explicit Message(ushort2 endpoints) : node(endpoints.x), destination(endpoints.y) {}

    __device__ unsigned outcome(Status status) const { return node << 16 | hops << 8 | status; }

    // The loops have no early exit, so lanes part only where a variant leaves its own loop.
    __device__ Status hop(const Network& network) {
        const unsigned faults = network.faults[node], last = (1 << network.bits) - 1, half = (last + 1) / 2;
        unsigned closer = 0;
        for (int dimension = 0; dimension < network.dimensions; ++dimension) {
            const int shift = dimension * network.bits;
            const unsigned ahead = ((destination >> shift) - (node >> shift)) & last;
            closer |= ((ahead != 0 && ahead <= half) | (ahead >= half) << 1) << 2 * dimension;
        }

        // The first open port that leads closer, or else the first open one.
        const unsigned open = ~(faults | way_back), direct = open & closer;
        unsigned best = 0, chosen = 0;
        for (int port = 0; port < 2 * network.dimensions; ++port) {
            const unsigned merit = (open >> port & 1) + (direct >> port & 1);
            chosen = merit > best ? port : chosen;
            best = max(best, merit);
        }

        ++hops;
        if (faults & MISDELIVERS) return WRONG_DESTINATION;
        if (best == 0) return UNREACHABLE;
        const int shift = chosen / 2 * network.bits;
        const unsigned stepped = node + ((chosen % 2 ? last : 1) << shift), coordinate = last << shift;
        node = (node & ~coordinate) | (stepped & coordinate);
        way_back = 1 << (chosen ^ 1);
        return node == destination ? REACHED : IN_PROGRESS;
    }
};

// The points in label order. A place holds a point or padding.
#pragma once

constexpr int PADDING = -1;

struct alignas(8) Cluster {
    int start, size;

    __device__ int end() const { return start + size; }
};

struct Arrangement {
    int* order;   // each place's point
    int* labels;  // and its label
    Cluster* clusters;
    int places;

    __device__ void put(int place, int point, int label) const { order[place] = point, labels[place] = label; }
};

// The plain way to count and to group points by label: a block a cluster, each reading every label.

// starts[c] is the number of points with a label below c, for c from 0 to k.
__global__ void find_starts(int* starts, const int* labels, int n) {
    __shared__ int total;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    int below = 0;
    for (int point = threadIdx.x; point < n; point += blockDim.x) below += labels[point] < int(blockIdx.x);
    atomicAdd(&total, below);
    __syncthreads();
    if (threadIdx.x == 0) starts[blockIdx.x] = total;
}

// `order` lists the points of cluster 0, then those of cluster 1, and so on.
__global__ void group_by_label(int* order, const int* starts, const int* labels, int n) {
    __shared__ int next;
    if (threadIdx.x == 0) next = starts[blockIdx.x];
    __syncthreads();
    for (int point = threadIdx.x; point < n; point += blockDim.x) {
        if (labels[point] == blockIdx.x) order[atomicAdd(&next, 1)] = point;
    }
}

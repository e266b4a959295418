extern "C" __global__ void prefix_sum(int *sums, const int *x) {
    extern __shared__ int scratch[];
    int lane = threadIdx.x, i = blockIdx.x * blockDim.x + lane;
    scratch[lane] = x[i];
    __syncthreads();
    for (int distance = 1; distance < blockDim.x; distance *= 2) {
        int before = lane >= distance ? scratch[lane - distance] : 0;
        __syncthreads();
        scratch[lane] += before;
        __syncthreads();
    }
    sums[i] = scratch[lane];
}

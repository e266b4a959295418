extern "C" __global__ void tree_reduce(float *partial, const float *x, unsigned n) {
    extern __shared__ float scratch[];
    unsigned lane = threadIdx.x, i = blockIdx.x * blockDim.x + lane;
    scratch[lane] = i < n ? x[i] : 0;
    __syncthreads();
    for (unsigned half_size = blockDim.x / 2; half_size > 0; half_size >>= 1) {
        if (lane < half_size)
            scratch[lane] += scratch[lane + half_size];
        __syncthreads();
    }
    if (lane == 0)
        partial[blockIdx.x] = scratch[0];
}

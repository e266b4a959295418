extern "C" __global__ void bitonic_sort(unsigned *sorted, const unsigned *keys) {
    extern __shared__ unsigned tile[];
    unsigned lane = threadIdx.x, i = blockIdx.x * blockDim.x + lane;
    tile[lane] = keys[i];
    __syncthreads();
    for (unsigned run = 2; run <= blockDim.x; run <<= 1)
        for (unsigned gap = run >> 1; gap > 0; gap >>= 1) {
            unsigned partner = lane ^ gap;
            if (partner > lane) {
                unsigned low = tile[lane], high = tile[partner];
                if ((low > high) == ((lane & run) == 0)) {
                    tile[lane] = high;
                    tile[partner] = low;
                }
            }
            __syncthreads();
        }
    sorted[i] = tile[lane];
}

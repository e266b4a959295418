__device__ float block_fold(float *scratch, float mine, bool take_max) {
    int lane = threadIdx.x;
    __syncthreads();
    scratch[lane] = mine;
    for (int s = 32; s > 0; s /= 2) {
        __syncthreads();
        if (lane < s)
            scratch[lane] = take_max ? fmaxf(scratch[lane], scratch[lane + s]) : scratch[lane] + scratch[lane + s];
    }
    __syncthreads();
    return scratch[0];
}

extern "C" __global__ void softmax_rows(float *out, const float *in, int columns) {
    __shared__ float scratch[64];
    in += blockIdx.x * columns;
    out += blockIdx.x * columns;
    float top = -3.4e38f, sum = 0;
    for (int c = threadIdx.x; c < columns; c += 64)
        top = fmaxf(top, in[c]);
    top = block_fold(scratch, top, true);
    for (int c = threadIdx.x; c < columns; c += 64)
        sum += out[c] = expf(in[c] - top);
    sum = block_fold(scratch, sum, false);
    for (int c = threadIdx.x; c < columns; c += 64)
        out[c] /= sum;
}

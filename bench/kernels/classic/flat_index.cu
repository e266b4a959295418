extern "C" __global__ void flat_index(float *out, const float *in, const float *per_column, const float *per_row,
                                      int width, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = in[i] * per_column[i % width] + per_row[i / width];
}

extern "C" __global__ void transpose(float *out, const float *in, int width, int height) {
    __shared__ float tile[16][17];
    int x = threadIdx.x, y = threadIdx.y;
    tile[y][x] = in[(blockIdx.y * 16 + y) * width + blockIdx.x * 16 + x];
    __syncthreads();
    out[(blockIdx.x * 16 + y) * height + blockIdx.y * 16 + x] = tile[x][y];
}

extern "C" __global__ void grid_stride(float *z, const float *x, const float *y, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        z[i] = 2.0f * x[i] + y[i] * y[i];
}

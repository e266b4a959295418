extern "C" __global__ void gemv_row_per_item(float *y, const float *a, const float *x, int columns, int count) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= count)
        return;
    float sum = 0;
    for (int c = 0; c < columns; c++)
        sum += a[row * columns + c] * x[c];
    y[row] = sum;
}

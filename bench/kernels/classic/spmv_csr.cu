extern "C" __global__ void spmv_csr(float *y, const int *start, const int *column, const float *value,
                                    const float *x, int count) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= count)
        return;
    float sum = 0;
    for (int j = start[row]; j < start[row + 1]; j++)
        sum += value[j] * x[column[j]];
    y[row] = sum;
}

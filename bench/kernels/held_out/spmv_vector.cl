/* launch
rows = 1 << 13
size, local = (rows * 32,), (128,)
starts = np.concatenate([[0], np.cumsum(ints(rows, 20, 200))]).astype("i4")
args = [zeros(rows), starts, ints(int(starts[-1]), 0, rows), reals(int(starts[-1])), reals(rows)]
*/
// A sparse product with 32 work-items on each row.
kernel void spmv_vector(global float *y, global const int *starts, global const int *columns, global const float *values, global const float *x) {
    local float partial[128];
    int t = get_local_id(0), lane = t & 31, row = get_global_id(0) / 32;
    float sum = 0;
    for (int j = starts[row] + lane; j < starts[row + 1]; j += 32) sum += values[j] * x[columns[j]];
    partial[t] = sum;
    for (int gap = 16; gap > 0; gap >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < gap) partial[t] += partial[t + gap];
    }
    if (lane == 0) y[row] = partial[t];
}

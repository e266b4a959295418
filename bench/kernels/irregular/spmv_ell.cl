/* launch
n, width = 1 << 17, 12
size = (n,)
args = [zeros(n), reals(n * width), ints(n * width, -n // 8, n), reals(n), i32(n), i32(width)]
*/
// A sparse product in the ELLPACK format, where a negative column is padding.
kernel void spmv_ell(global float *y, global const float *values, global const int *columns, global const float *x, int n, int width) {
    int row = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < width; k++) {
        int column = columns[k * n + row];
        if (column >= 0) sum += values[k * n + row] * x[column];
    }
    y[row] = sum;
}

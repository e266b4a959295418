/* launch
n = 1536
size, local = (n,), (32,)
args = [zeros(n), reals(n * n), reals(n), i32(n)]
*/
// A transposed matrix times a vector, summed in global memory.
kernel void transposed_product(global float *y, global const float *a, global const float *x, int n) {
    int column = get_global_id(0);
    if (column < n) {
        y[column] = 0;
        for (int row = 0; row < n; row++)
            y[column] += a[row * n + column] * x[row];
    }
}

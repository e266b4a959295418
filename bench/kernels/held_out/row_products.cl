/* launch
n = 2048
size, local = (n,), (32,)
args = [Out(reals(n)), Out(reals(n)), reals(n * n), reals(n * n), reals(n), i32(n)]
*/
// Two matrices times one vector, summed straight in global memory.
kernel void row_products(global float *y, global float *partial, global const float *a, global const float *b, global const float *x, int n) {
    int i = get_global_id(0);
    if (i < n) {
        for (int j = 0; j < n; j++) {
            partial[i] += a[i * n + j] * x[j];
            y[i] += b[i * n + j] * x[j];
        }
        y[i] = 0.5f * partial[i] + 0.25f * y[i];
    }
}

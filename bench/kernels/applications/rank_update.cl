/* launch
n = 320
size, local = (n, n), (32, 8)
args = [Out(reals(n * n)), reals(n * n), f32(0.5), i32(n)]
*/
// A symmetric rank-k update.
kernel void rank_update(global float *c, global const float *a, float alpha, int n) {
    int j = get_global_id(0), i = get_global_id(1);
    if (i < n && j < n) {
        float sum = 0;
        for (int k = 0; k < n; k++)
            sum += a[i * n + k] * a[j * n + k];
        c[i * n + j] = alpha * sum + 0.5f * c[i * n + j];
    }
}

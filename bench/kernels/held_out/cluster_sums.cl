/* launch
n, k = 1 << 16, 16
size = (n,)
args = [zeros(k * 8, "i4"), zeros(k, "i4"), ints(n * 8, 0, 100), ints(n, 0, k)]
*/
// The update step of k-means.
kernel void cluster_sums(global int *sums, global int *counts, global const int *points, global const int *label) {
    int i = get_global_id(0);
    for (int d = 0; d < 8; d++) atomic_add(&sums[label[i] * 8 + d], points[i * 8 + d]);
    atomic_inc(&counts[label[i]]);
}

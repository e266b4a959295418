/* launch
n = 1024
size, local = (n, n), (32, 8)
args = [zeros(n * n), reals(n * 64), i32(n), i32(64)]
*/
// The lower triangle of a table of distances.
kernel void pair_distances(global float *out, global const float *points, int n, int dims) {
    int i = get_global_id(0), j = get_global_id(1);
    if (i > j) return;
    float sum = 0;
    for (int d = 0; d < dims; d++) sum += fabs(points[i * dims + d] - points[j * dims + d]);
    out[j * n + i] = sum;
}

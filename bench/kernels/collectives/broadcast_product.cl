/* launch
n = 384
size, local, options, tolerance = (n, n // 4), (16, 4), "-cl-std=CL3.0", 1e-3
args = [zeros(n * n), reals(n * n), reals(n * n), i32(n)]
*/
// A matrix product that shares tiles of `a` through registers, as Intel's GPU libraries do.
__attribute__((intel_reqd_sub_group_size(16)))
kernel void broadcast_product(global float *c, global const float *a, global const float *b, int n) {
    int column = get_global_id(0), row = 4 * get_global_id(1), lane = get_sub_group_local_id();
    float sums[4] = {0};
    for (int k = 0; k < n; k += 16) {
        float tile[4];
        for (int r = 0; r < 4; r++)
            tile[r] = a[(row + r) * n + k + lane];
        for (int j = 0; j < 16; j++) {
            float factor = b[(k + j) * n + column];
            for (int r = 0; r < 4; r++)
                sums[r] += sub_group_broadcast(tile[r], j) * factor;
        }
    }
    for (int r = 0; r < 4; r++)
        c[(row + r) * n + column] = sums[r];
}

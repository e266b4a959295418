/* launch
n = 1024
size, local = (n - 16, n - 16), (16, 16)
args = [Out(reals(n * n)), i32(n), i32(0)]
tolerance = 1e-3
*/
// The trailing update of a blocked LU decomposition, in place.
kernel void tile_update(global float *m, int n, int offset) {
    local float above[256], beside[256];
    int x = get_local_id(0), y = get_local_id(1);
    int row = offset + 16 * (get_group_id(1) + 1) + y, column = offset + 16 * (get_group_id(0) + 1) + x;
    above[y * 16 + x] = m[(offset + y) * n + column];
    beside[y * 16 + x] = m[row * n + offset + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int i = 0; i < 16; i++) sum += beside[y * 16 + i] * above[i * 16 + x];
    m[row * n + column] -= sum / 1024;
}

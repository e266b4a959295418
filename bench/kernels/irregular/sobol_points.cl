/* launch
n, dims = 1 << 15, 32
directions = ((ints((dims, 32), 0, 1 << 32, "u4") | np.uint32(1)) << np.arange(31, -1, -1).astype("u4")).astype("u4")
size, local = (n, dims), (64, 1)
args = [zeros(n * dims), directions.ravel(), u32(1000)]
*/
// Quasi-random numbers from direction vectors and a Gray code.
kernel void sobol_points(global float *points, global const uint *directions, uint skip) {
    local uint v[32];
    uint dim = get_global_id(1);
    if (get_local_id(0) < 32) v[get_local_id(0)] = directions[dim * 32 + get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint i = get_global_id(0) + skip, x = 0;
    for (uint gray = i ^ (i >> 1), k = 0; gray != 0; gray >>= 1, k++)
        if (gray & 1) x ^= v[k];
    points[dim * get_global_size(0) + get_global_id(0)] = x * 2.3283064e-10f;
}

/* launch
n = 2048
size, local, tolerance = (n,), (128,), 1e-3
args = [zeros(4 * n), reals(4 * n), Local(128 * 16), i32(n)]
*/
// Gravity between bodies, which pass through local memory a tile at a time.
kernel void tiled_bodies(global float4 *pull, global const float4 *bodies, local float4 *tile, int n) {
    int id = get_local_id(0), size = get_local_size(0);
    float4 own = bodies[get_global_id(0)], sum = 0;
    for (int first = 0; first < n; first += size) {
        tile[id] = bodies[first + id];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < size; j++) {
            float4 r = tile[j] - own;
            float inverse = 1 / sqrt(r.x * r.x + r.y * r.y + r.z * r.z + 0.01f);
            sum += tile[j].w * inverse * inverse * inverse * r;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    pull[get_global_id(0)] = sum;
}

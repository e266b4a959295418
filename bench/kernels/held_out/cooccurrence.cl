/* launch
w, h = 1024, 768
size, local = (w // 2, h // 2), (16, 16)
args = [zeros(4 * (w // 32) * (h // 32)), ints(w * h, 0, 256, "u1"), i32(w)]
*/
// Haralick's texture features of each 32x32 tile, from a matrix of how often grey levels are neighbours.
#define LEVELS 16
#define TILE 32
kernel void cooccurrence(global float4 *features, global const uchar *image, int width) {
    local uint counts[LEVELS * LEVELS];
    local float4 sums[LEVELS * LEVELS];
    int lx = get_local_id(0), ly = get_local_id(1), id = ly * LEVELS + lx;
    global const uchar *tile = image + get_group_id(1) * TILE * width + get_group_id(0) * TILE;
    counts[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int y = ly; y < TILE; y += LEVELS)
        for (int x = lx; x < TILE; x += LEVELS) {
            int level = tile[y * width + x] >> 4;
            if (x + 1 < TILE) atomic_inc(&counts[level * LEVELS + (tile[y * width + x + 1] >> 4)]);
            if (y + 1 < TILE) atomic_inc(&counts[level * LEVELS + (tile[(y + 1) * width + x] >> 4)]);
        }
    barrier(CLK_LOCAL_MEM_FENCE);
    float p = (counts[id] + counts[lx * LEVELS + ly]) / (4.0f * TILE * (TILE - 1)), gap = (lx - ly) * (lx - ly);
    sums[id] = (float4)(p * p, p * gap, p / (1 + gap), p > 0 ? -p * log2(p) : 0.0f);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = LEVELS * LEVELS / 2; stride > 0; stride >>= 1) {
        if (id < stride) sums[id] += sums[id + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (id == 0) features[get_group_id(1) * get_num_groups(0) + get_group_id(0)] = sums[0];
}

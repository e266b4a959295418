/* launch
w, h = 640, 368
size, local, tolerance = (w, h), (16, 16), 1e-3
args = [zeros(2 * w * h), ints(w * h, 0, 256, "u1"), ints(w * h, 0, 256, "u1"), i32(w), i32(h)]
*/
// Lucas and Kanade's optical flow over 5x5 windows, with a tile's derivatives in local memory.
#define TILE 16
#define RADIUS 2
#define SPAN (TILE + 2 * RADIUS)
kernel void optical_flow(global float2 *flow, global const uchar *before, global const uchar *after,
                         int width, int height) {
    local float ix[SPAN][SPAN], iy[SPAN][SPAN], it[SPAN][SPAN];
    int lx = get_local_id(0), ly = get_local_id(1);
    int left = (int)get_group_id(0) * TILE - RADIUS, top = (int)get_group_id(1) * TILE - RADIUS;
    for (int i = ly * TILE + lx; i < SPAN * SPAN; i += TILE * TILE) {
        int row = i / SPAN, column = i % SPAN;
        int at = clamp(top + row, 1, height - 2) * width + clamp(left + column, 1, width - 2);
        ix[row][column] = 0.5f * (before[at + 1] - before[at - 1]);
        iy[row][column] = 0.5f * (before[at + width] - before[at - width]);
        it[row][column] = after[at] - before[at];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float xx = 100, yy = 100, xy = 0, xt = 0, yt = 0;
    for (int j = 0; j <= 2 * RADIUS; j++)
        for (int i = 0; i <= 2 * RADIUS; i++) {
            float gx = ix[ly + j][lx + i], gy = iy[ly + j][lx + i], gt = it[ly + j][lx + i];
            xx += gx * gx;
            xy += gx * gy;
            yy += gy * gy;
            xt += gx * gt;
            yt += gy * gt;
        }
    flow[get_global_id(1) * width + get_global_id(0)] =
        (float2)(xy * yt - yy * xt, xy * xt - xx * yt) / (xx * yy - xy * xy);
}

/* launch
w, h = 1024, 768
size, local = (w, h), (16, 16)
args = [zeros(w * h), reals(w * h, 300, 340), reals(w * h), i32(w), i32(h)]
*/
// Heat flow on a chip, through a local tile with a halo.
kernel void hotspot(global float *next, global const float *heat, global const float *power, int width, int height) {
    local float tile[18][18];
    int lx = get_local_id(0), ly = get_local_id(1), x = get_global_id(0), y = get_global_id(1);
    int at = y * width + x;
    tile[ly + 1][lx + 1] = heat[at];
    if (lx == 0) tile[ly + 1][0] = heat[x > 0 ? at - 1 : at];
    if (lx == 15) tile[ly + 1][17] = heat[x < width - 1 ? at + 1 : at];
    if (ly == 0) tile[0][lx + 1] = heat[y > 0 ? at - width : at];
    if (ly == 15) tile[17][lx + 1] = heat[y < height - 1 ? at + width : at];
    barrier(CLK_LOCAL_MEM_FENCE);
    float here = tile[ly + 1][lx + 1];
    float flow = tile[ly][lx + 1] + tile[ly + 2][lx + 1] + tile[ly + 1][lx] + tile[ly + 1][lx + 2] - 4 * here;
    next[at] = here + 0.1f * (power[at] + 0.5f * flow + 0.01f * (80 - here));
}

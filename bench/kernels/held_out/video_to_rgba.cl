/* launch
w, h = 1920, 1080
size = (w // 2, h // 2)
args = [zeros(w * h * 4, "u1"), ints(w * h * 3 // 2, 0, 256, "u1"), i32(w), i32(h)]
*/
// A video frame to RGBA, 2x2 pixels for each work-item.
uchar4 pixel(int y, int u, int v) {
    int3 rgb = 298 * (y - 16) + 128 + (int3)(409 * v, -100 * u - 208 * v, 516 * u);
    return (uchar4)(convert_uchar3_sat(rgb >> 8), 255);
}
kernel void video_to_rgba(global uchar4 *out, global const uchar *in, int w, int h) {
    int x = 2 * get_global_id(0), y = 2 * get_global_id(1);
    int2 uv = convert_int2(vload2(0, in + w * h + y / 2 * w + x)) - 128;
    for (int dy = 0; dy < 2; dy++)
        for (int dx = 0; dx < 2; dx++) out[(y + dy) * w + x + dx] = pixel(in[(y + dy) * w + x + dx], uv.x, uv.y);
}

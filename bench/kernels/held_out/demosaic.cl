/* launch
w, h = 1500, 1000
size, local = (1504, 1008), (16, 16)
args = [zeros(4 * w * h, "u2"), ints(w * h, 0, 1 << 14, "u2"), i32(w), i32(h)]
*/
// Fills in the colours of a Bayer mosaic, taking green along the smoother direction.
#define AT(dx, dy) raw[clamp(y + (dy), 0, height - 1) * width + clamp(x + (dx), 0, width - 1)]
kernel void demosaic(global ushort4 *picture, global const ushort *raw, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    int here = AT(0, 0), left = AT(-1, 0), right = AT(1, 0), up = AT(0, -1), down = AT(0, 1);
    int across = (left + right) / 2, along = (up + down) / 2;
    int3 colour;
    if ((x ^ y) & 1) {
        colour = (int3)(across, here, along);
    } else {
        int green = abs(left - right) < abs(up - down) ? across : along;
        colour = (int3)(here, green, (AT(-1, -1) + AT(1, -1) + AT(-1, 1) + AT(1, 1)) / 4);
    }
    if (y & 1)
        colour = colour.zyx;
    picture[y * width + x] = convert_ushort4_sat((int4)(colour * 4, 65535));
}

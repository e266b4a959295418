/* launch
n = 512
size, local = (n, n), (16, 16)
args = [zeros(n * n * 3, "u1"), ints(n * n * 3, 0, 256, "u1"), i32(n), i32(n)]
*/
// Sharpens a picture with three bytes a pixel.
kernel void sharpen_rgb(global uchar *out, global const uchar *in, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    for (int c = 0; c < 3; c++) {
        int sum = 0;
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++)
                sum += (dx || dy ? -1 : 9) * in[3 * (clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)) + c];
        out[3 * (y * width + x) + c] = clamp(sum, 0, 255);
    }
}

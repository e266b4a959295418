/* launch
w, h = 1920, 1080
size, outliers = (w, h), 0.001
args = [zeros(w * h, "u1"), ints(w * h, 0, 256, "u1"), i32(w), i32(h)]
*/
kernel void sobel(global uchar *edges, global const uchar *gray, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
        return;
    global const uchar *p = gray + y * width + x;
    int across = p[1 - width] + 2 * p[1] + p[1 + width] - p[-1 - width] - 2 * p[-1] - p[width - 1];
    int down = p[width - 1] + 2 * p[width] + p[width + 1] - p[-width - 1] - 2 * p[-width] - p[1 - width];
    edges[y * width + x] = convert_uchar_sat(sqrt((float)(across * across + down * down)));
}

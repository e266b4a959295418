/* launch
w, h = 1280, 720
size, local = (w, h), (16, 16)
args = [zeros(w * h, "u1"), ints(w * h, 0, 256, "u1"), i32(w), i32(h), i32(2)]
*/
// Grey-scale dilation with a square window.
kernel void dilate(global uchar *out, global const uchar *in, int w, int h, int r) {
    int x = get_global_id(0), y = get_global_id(1);
    uchar most = 0;
    for (int v = max(y - r, 0); v <= min(y + r, h - 1); v++)
        for (int u = max(x - r, 0); u <= min(x + r, w - 1); u++) most = max(most, in[v * w + u]);
    out[y * w + x] = most;
}

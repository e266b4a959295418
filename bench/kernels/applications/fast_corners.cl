/* launch
w, h = 1024, 640
image = ints(w * h, 100, 130, "u1") + (ints(w * h, 0, 12) == 0).astype("u1") * ints(w * h, 0, 100, "u1")
size, local = (w, h), (32, 8)
args = [zeros(w * h, "u2"), zeros(1, "u4"), image, i32(w), i32(h), i32(20)]
*/
// The FAST-9 segment test, with an early rejection.
constant int2 RING[16] = {(int2)(0, -3), (int2)(1, -3), (int2)(2, -2), (int2)(3, -1), (int2)(3, 0), (int2)(3, 1),
                          (int2)(2, 2), (int2)(1, 3), (int2)(0, 3), (int2)(-1, 3), (int2)(-2, 2), (int2)(-3, 1),
                          (int2)(-3, 0), (int2)(-3, -1), (int2)(-2, -2), (int2)(-1, -3)};
bool has_arc(uint mask) {
    mask |= mask << 16;
    for (int i = 0; i < 16; i++)
        if (((mask >> i) & 0x1FF) == 0x1FF) return true;
    return false;
}
kernel void fast_corners(global ushort *score, global uint *count, global const uchar *image, int w, int h, int t) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 3 || y < 3 || x >= w - 3 || y >= h - 3) return;
    global const uchar *p = image + y * w + x;
    int c = *p, sum = 0;
    if (abs(p[-3 * w] - c) <= t && abs(p[3 * w] - c) <= t) return;
    if (abs(p[-3] - c) <= t && abs(p[3] - c) <= t) return;
    uint bright = 0, dark = 0;
    for (int i = 0; i < 16; i++) {
        int d = p[RING[i].y * w + RING[i].x] - c;
        bright |= (uint)(d > t) << i;
        dark |= (uint)(d < -t) << i;
        sum += max((int)abs(d) - t, 0);
    }
    if (has_arc(bright) || has_arc(dark)) {
        score[y * w + x] = sum;
        atomic_inc(count);
    }
}

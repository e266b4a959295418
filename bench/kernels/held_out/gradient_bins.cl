/* launch
n = 1024
size, local = (n, n), (16, 16)
args = [zeros(n * n, "u1"), ints(n * n, -500, 500, "i2"), ints(n * n, -500, 500, "i2"), i32(n)]
outliers = 1e-3
*/
// Sorts each pixel's gradient into one of nine directions.
kernel void gradient_bins(global uchar *out, global const short *dx, global const short *dy, int n) {
    int i = mad24((int)get_global_id(1), n, (int)get_global_id(0));
    float angle = degrees(atan2((float)dy[i], (float)dx[i]));
    if (angle < 0) angle += 180;
    out[i] = hypot((float)dx[i], (float)dy[i]) < 50.5f ? 255 : (uchar)round(angle / 20.01f);
}

/* launch
w, h = 1920, 1080
size = (h,)
args = [zeros(w * h, "u4"), ints(w * h, 0, 256, "u1"), i32(w)]
*/
// The first pass of an integral image: a running sum along each row.
kernel void integral_rows(global uint *out, global const uchar *in, int width) {
    int y = get_global_id(0);
    uint sum = 0;
    for (int x = 0; x < width; x++) out[y * width + x] = sum += in[y * width + x];
}

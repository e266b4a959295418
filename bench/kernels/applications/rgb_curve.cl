/* launch
n = 1920 * 1080
size = (n,)
args = [zeros(3 * n, "u1"), ints(3 * n, 0, 256, "u1"), ints(768, 0, 256, "u1")]
*/
// Applies a tone curve to each channel of packed RGB pixels.
kernel void rgb_curve(global uchar *out, global const uchar *in, global const uchar *curve) {
    int i = get_global_id(0) * 3;
    for (int c = 0; c < 3; c++) out[i + c] = curve[c * 256 + in[i + c]];
}

/* launch
n = 1 << 20
size = (n,)
args = [zeros(3 * n), ints(3 * n, 0, 256, "u1")]
*/
// Packed pixels to hue, saturation and value.
kernel void rgb_to_hsv(global float *out, global const uchar *in) {
    int i = get_global_id(0);
    float r = in[3 * i] / 255.0f, g = in[3 * i + 1] / 255.0f, b = in[3 * i + 2] / 255.0f;
    float high = fmax(r, fmax(g, b)), range = high - fmin(r, fmin(g, b)), hue;
    if (range == 0) hue = 0;
    else if (high == r) hue = fmod((g - b) / range + 12, 6);
    else if (high == g) hue = (b - r) / range + 2;
    else hue = (r - g) / range + 4;
    out[3 * i] = 60 * hue, out[3 * i + 1] = high > 0 ? range / high : 0, out[3 * i + 2] = high;
}

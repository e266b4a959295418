/* launch
n = 1920 * 1080
size, outliers = (n,), 0.01
args = [zeros(3 * n, "u1"), ints(3 * n, 0, 256, "u1")]
*/
kernel void rgb_to_yuv(global uchar *yuv, global const uchar *rgb) {
    uint i = get_global_id(0);
    float r = rgb[3 * i], g = rgb[3 * i + 1], b = rgb[3 * i + 2], y = 0.299f * r + 0.587f * g + 0.114f * b;
    yuv[3 * i] = y;
    yuv[3 * i + 1] = clamp(0.564f * (b - y) + 128, 0.0f, 255.0f);
    yuv[3 * i + 2] = clamp(0.713f * (r - y) + 128, 0.0f, 255.0f);
}

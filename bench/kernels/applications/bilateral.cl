/* launch
w, h = 512, 384
size, tolerance = (w, h), 1e-3
args = [zeros(4 * w * h), reals(4 * w * h), i32(w), i32(h), i32(2)]
*/
kernel void bilateral(global float4 *out, global const float4 *in, int width, int height, int radius) {
    int x = get_global_id(0), y = get_global_id(1);
    float4 centre = in[y * width + x], sum = 0;
    float total = 0;
    for (int j = max(y - radius, 0); j <= min(y + radius, height - 1); j++)
        for (int i = max(x - radius, 0); i <= min(x + radius, width - 1); i++) {
            float4 pixel = in[j * width + i], d = pixel - centre;
            float weight = exp(-dot(d, d) - 0.1f * ((i - x) * (i - x) + (j - y) * (j - y)));
            sum += weight * pixel, total += weight;
        }
    out[y * width + x] = sum / total;
}

/* launch
w, h = 800, 600
size, local, tolerance = (w, h), (8, 8), 1e-2
args = [zeros(w * h), reals(w * h), i32(w), i32(h), f32(0.3)]
*/
// Rotates a picture with cubic interpolation.
float4 weights(float t) {
    return (float4)(((-t + 2) * t - 1) * t, (3 * t - 5) * t * t + 2, ((-3 * t + 4) * t + 1) * t, (t - 1) * t * t) / 2;
}
kernel void bicubic_rotate(global float *out, global const float *in, int w, int h, float angle) {
    int x = get_global_id(0), y = get_global_id(1);
    float u = (x - w / 2) * cos(angle) + (y - h / 2) * sin(angle) + w / 2, v = (y - h / 2) * cos(angle) - (x - w / 2) * sin(angle) + h / 2;
    int left = clamp((int)floor(u) - 1, 0, w - 4), top = clamp((int)floor(v) - 1, 0, h - 4);
    float4 across = weights(clamp(u - left - 1, 0.0f, 1.0f)), rows;
    global const float *p = in + top * w + left;
    rows = (float4)(dot(across, vload4(0, p)), dot(across, vload4(0, p + w)), dot(across, vload4(0, p + 2 * w)), dot(across, vload4(0, p + 3 * w)));
    out[y * w + x] = dot(rows, weights(clamp(v - top - 1, 0.0f, 1.0f)));
}

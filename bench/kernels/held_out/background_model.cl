/* launch
w, h, modes = 640, 480, 4
n = w * h
size, local, outliers = (w, h), (32, 8), 1e-4
args = [zeros(n, "u1"), Out(reals(modes * n, 0.05, 0.45)), Out(reals(modes * n, 0, 255)),
        Out(reals(modes * n, 30, 300)), ints(n, 0, 256, "u1"), i32(w), i32(h), f32(0.02)]
*/
// Background subtraction: updates each pixel's mixture of Gaussians with a frame, and marks the foreground.
#define MODES 4
kernel void background_model(global uchar *mask, global float *weights, global float *means, global float *variances,
                             global const uchar *frame, int width, int height, float rate) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    int at = y * width + x, plane = width * height, matched = -1, weakest = 0;
    float value = frame[at], weight[MODES], total = 0;
    for (int k = 0; k < MODES; k++) {
        int slot = k * plane + at;
        weight[k] = (1 - rate) * weights[slot];
        float d = value - means[slot], variance = variances[slot];
        if (matched < 0 && d * d < 6.25f * variance) {
            matched = k;
            weight[k] += rate;
            float gain = rate / weight[k];
            means[slot] += gain * d;
            variances[slot] = fmax(variance + gain * (d * d - variance), 16.0f);
        }
        if (weight[k] < weight[weakest]) weakest = k;
    }
    if (matched < 0) {
        weight[weakest] = rate;
        means[weakest * plane + at] = value;
        variances[weakest * plane + at] = 225;
    }
    for (int k = 0; k < MODES; k++) total += weight[k];
    for (int k = 0; k < MODES; k++) weights[k * plane + at] = weight[k] / total;
    mask[at] = matched >= 0 && weight[matched] > 0.2f * total ? 0 : 255;
}

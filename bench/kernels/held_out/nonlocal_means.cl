/* launch
w, h = 192, 128
size, local = (w, h), (16, 16)
args = [zeros(w * h), reals(w * h), i32(w), i32(h), f32(0.6)]
*/
// Denoising: each pixel is the mean of those near it, weighted by how alike their 3x3 patches are.
#define SEARCH 3
#define PATCH 1
float pixel_at(global const float *image, int x, int y, int width, int height) {
    return image[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}
kernel void nonlocal_means(global float *out, global const float *in, int width, int height, float strength) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float sum = 0, total = 0, falloff = 1 / (strength * strength);
    for (int dy = -SEARCH; dy <= SEARCH; dy++)
        for (int dx = -SEARCH; dx <= SEARCH; dx++) {
            float unlike = 0;
            for (int j = -PATCH; j <= PATCH; j++)
                for (int i = -PATCH; i <= PATCH; i++) {
                    float d = pixel_at(in, x + i, y + j, width, height) -
                              pixel_at(in, x + dx + i, y + dy + j, width, height);
                    unlike += d * d;
                }
            float weight = exp(-unlike * falloff);
            sum += weight * pixel_at(in, x + dx, y + dy, width, height);
            total += weight;
        }
    out[y * width + x] = sum / total;
}

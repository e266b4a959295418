/* launch
regions, channels, side, pooled = 48, 64, 56, 7
n = regions * channels * pooled * pooled
corners = ints(2 * regions, 0, 560).reshape(regions, 2)
boxes = np.hstack([corners, corners + ints(2 * regions, 32, 330).reshape(regions, 2)]).astype("f4").ravel()
size, local, tolerance = (n,), (256,), 1e-3
args = [zeros(n), reals(channels * side * side), boxes, i32(n), i32(channels), i32(side), i32(side), i32(pooled),
        f32(1 / 16)]
*/
// Pools each region of a feature map to 7x7 with bilinear samples, more of them for larger regions.
float sample_plane(global const float *plane, int width, int height, float x, float y) {
    if (x < -1 || x > width || y < -1 || y > height) return 0;
    x = clamp(x, 0.0f, width - 1.0f);
    y = clamp(y, 0.0f, height - 1.0f);
    int x0 = (int)x, y0 = (int)y, x1 = min(x0 + 1, width - 1), y1 = min(y0 + 1, height - 1);
    return mix(mix(plane[y0 * width + x0], plane[y0 * width + x1], x - x0),
               mix(plane[y1 * width + x0], plane[y1 * width + x1], x - x0), y - y0);
}
kernel void roi_align(global float *out, global const float *features, global const float4 *boxes, int n,
                      int channels, int width, int height, int pooled, float scale) {
    int i = get_global_id(0);
    if (i >= n) return;
    int px = i % pooled, py = i / pooled % pooled, channel = i / pooled / pooled % channels;
    float4 box = boxes[i / pooled / pooled / channels] * scale - 0.5f;
    float2 extent = box.zw - box.xy, bin = extent / (float)pooled;
    int nx = ((int)ceil(extent.x) + pooled - 1) / pooled, ny = ((int)ceil(extent.y) + pooled - 1) / pooled;
    global const float *plane = features + channel * width * height;
    float sum = 0;
    for (int sy = 0; sy < ny; sy++)
        for (int sx = 0; sx < nx; sx++)
            sum += sample_plane(plane, width, height, box.x + (px + (sx + 0.5f) / nx) * bin.x,
                                box.y + (py + (sy + 0.5f) / ny) * bin.y);
    out[i] = sum / (nx * ny);
}

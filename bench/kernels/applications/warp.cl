/* launch
w, h = 1280, 720
size, tolerance = (w, h), 1e-3
args = [zeros(w * h), reals(1000 * 600), i32(1000), i32(600), f32(0.74), f32(0.1)]
*/
// Scales and turns an image, with bilinear sampling.
kernel void warp(global float *out, global const float *in, int width, int height, float cosine, float sine) {
    int x = get_global_id(0), y = get_global_id(1);
    float u = clamp(cosine * x + sine * y, 0.0f, width - 2.0f), v = clamp(cosine * y - sine * x, 0.0f, height - 2.0f);
    int column = u, row = v;
    global const float *p = in + row * width + column;
    out[y * get_global_size(0) + x] = mix(mix(p[0], p[1], u - column), mix(p[width], p[width + 1], u - column), v - row);
}

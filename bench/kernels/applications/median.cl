/* launch
w, h = 1280, 720
size = (w, h)
args = [zeros(w * h), reals(w * h), i32(w), i32(h)]
*/
kernel void median(global float *out, global const float *in, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1), n = 0;
    float v[9];
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            v[n++] = in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
    for (int i = 0; i < 5; i++)
        for (int j = i + 1; j < 9; j++)
            if (v[j] < v[i]) {
                float kept = v[i];
                v[i] = v[j], v[j] = kept;
            }
    out[y * width + x] = v[4];
}

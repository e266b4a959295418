/* launch
n = 1 << 20
size, local = (n // 4,), (64,)
args = [zeros(2 * n), reals(2 * n), i32(64)]
*/
// One radix-4 pass of a large Fourier transform.
float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
kernel void stockham_pass(global float2 *out, global const float2 *in, int span) {
    int i = get_global_id(0), quarter = get_global_size(0), k = i & (span - 1);
    float angle = -M_PI_F * k / (2 * span);
    float2 w = (float2)(cos(angle), sin(angle)), w2 = times(w, w);
    float2 a = in[i], b = times(in[i + quarter], w), c = times(in[i + 2 * quarter], w2), d = times(in[i + 3 * quarter], times(w, w2));
    float2 e = a + c, f = a - c, g = b + d, h = (float2)(b.y - d.y, d.x - b.x);
    out += ((i - k) << 2) + k;
    out[0] = e + g, out[span] = f + h, out[2 * span] = e - g, out[3 * span] = f - h;
}

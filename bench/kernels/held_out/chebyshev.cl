/* launch
n = 1 << 19
size, local = (n,), (64,)
args = [zeros(n), reals(n + 1), f32(0.4)]
*/
// The value of a Chebyshev series, by Clenshaw's recurrence over a private table.
kernel void chebyshev(global float *out, global const float *in, float decay) {
    float terms[12], x = 2 * in[get_global_id(0)] - 1, later = 0, latest = 0;
    terms[0] = in[get_global_id(0) + 1];
    for (int k = 1; k < 12; k++) terms[k] = terms[k - 1] * decay;
    for (int k = 11; k > 0; k--) {
        float now = terms[k] + 2 * x * later - latest;
        latest = later;
        later = now;
    }
    out[get_global_id(0)] = terms[0] + x * later - latest;
}

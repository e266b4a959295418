/* launch
n = 1 << 15
size, local, tolerance = (n,), (128,), 1e-3
args = [zeros(12 * n), reals(n, 800, 2000), reals(36, 0.5, 1.5), i32(n)]
*/
// Chemical rates from temperature: logarithms, powers and exponentials.
kernel void reaction_rates(global float *rates, global const float *temperature, constant float *c, int n) {
    int i = get_global_id(0);
    float t = temperature[i], logarithm = log(t);
    for (int k = 0; k < 12; k++) {
        float rate = exp(c[3 * k] + c[3 * k + 1] * logarithm - 3000 * c[3 * k + 2] / t), reduced = log10(fmax(rate, 1e-30f));
        rates[k * n + i] = rate / (1 + rate) * exp10(-0.3f / (1 + reduced * reduced)) + (t > 1000 ? pow(t, -0.5f * c[k]) : tanh(rate));
    }
}

/* launch
n = 1 << 21
size, tolerance = (n // 4,), 1e-3
args = [zeros(n), reals(n, -4, 4)]
*/
kernel void gelu(global float4 *out, global const float4 *in) {
    float4 x = in[get_global_id(0)];
    out[get_global_id(0)] = 0.5f * x * (1 + tanh(0.79788456f * (x + 0.044715f * x * x * x)));
}

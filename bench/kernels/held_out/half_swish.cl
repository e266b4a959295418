/* launch
n = 1 << 20
size = (n,)
args = [zeros(n, "u2"), reals(n).astype("f2").view("u2"), f32(1.5)]
outliers = 0.01
*/
// An activation on halves that are only stored.
kernel void half_swish(global half *out, global const half *in, float beta) {
    float x = vload_half(get_global_id(0), in);
    vstore_half(x / (1 + exp(-beta * x)), get_global_id(0), out);
}

/* launch
n = 1 << 20
size, local = (4,), (1,)
args = [zeros(n), reals(n), i32(n // 4)]
*/
// Written for a CPU: a few work-items, each with a long loop.
kernel void chunk_per_core(global float *out, global const float *in, int chunk) {
    int first = get_global_id(0) * chunk;
    for (int i = first; i < first + chunk; i++) out[i] = exp(in[i]);
}

/* launch
n = 1 << 18
size = (n,)
args = [zeros(n * 4), reals(n * 4), ints(n * 4, 0, 32, "u1"), reals(n * 4), reals(32 * 16)]
*/
// Blends four matrices for each vertex.
kernel void skinning(global float4 *out, global const float4 *in, global const uchar4 *bones, global const float4 *weights, constant float16 *matrices) {
    int i = get_global_id(0);
    uchar4 b = bones[i];
    float4 w = weights[i], p = in[i];
    float16 m = w.x * matrices[b.x] + w.y * matrices[b.y] + w.z * matrices[b.z] + w.w * matrices[b.w];
    out[i] = (float4)(dot(m.s0123, p), dot(m.s4567, p), dot(m.s89ab, p), dot(m.scdef, p));
}

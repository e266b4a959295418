/* launch
n = 1 << 22
size, local = (64,), (1,)
args = [zeros(64), reals(n), i32(n // 64)]
*/
// Written for a CPU: a few work-items, each with a long run of its own.
kernel void chunk_minimum(global float *out, global const float4 *in, int count) {
    global const float4 *own = in + get_global_id(0) * (count / 4);
    float4 least = own[0];
    for (int i = 1; i < count / 4; i++) least = fmin(least, own[i]);
    out[get_global_id(0)] = fmin(fmin(least.x, least.y), fmin(least.z, least.w));
}

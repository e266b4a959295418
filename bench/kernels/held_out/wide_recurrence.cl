/* launch
n = 1 << 18
size, local = (n // 16,), (64,)
args = [zeros(n), reals(n), f32(0.3), i32(40)]
*/
// A polynomial recurrence on the widest vectors.
kernel void wide_recurrence(global float16 *out, global const float16 *in, float c, int rounds) {
    float16 x = in[get_global_id(0)], y = c;
    for (int i = 0; i < rounds; i++) y = mad(y, x, c) * 0.5f + y.s123456789abcdef0 * 0.25f;
    out[get_global_id(0)] = y;
}

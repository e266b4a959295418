/* launch
batch, a, b, c = 8, 48, 40, 64
size = (batch * a * b * c,)
args = [zeros(batch * a * b * c), reals(batch * a * b * c), i32(a), i32(b), i32(c)]
*/
// Moves a tensor's last axis to the front, from a flat index.
kernel void permute_axes(global float *out, global const float *in, int a, int b, int c) {
    int i = get_global_id(0);
    int y = i % b, x = i / b % a, z = i / (a * b) % c, batch = i / (a * b * c);
    out[i] = in[((batch * a + x) * b + y) * c + z];
}

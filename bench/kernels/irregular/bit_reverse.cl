/* launch
n = 1 << 20
size = (n,)
args = [zeros(n), reals(n), i32(20)]
*/
// The reordering that an FFT starts with.
kernel void bit_reverse(global float *out, global const float *in, int bits) {
    uint i = get_global_id(0), reversed = 0;
    for (int b = 0; b < bits; b++) reversed = reversed << 1 | (i >> b & 1);
    out[reversed] = in[i];
}

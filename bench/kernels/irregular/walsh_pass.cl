/* launch
n = 1 << 20
size = (n // 2,)
args = [zeros(n), reals(n), i32(4)]
*/
// One pass of the fast Walsh transform.
kernel void walsh_pass(global float *out, global const float *in, int step) {
    int i = get_global_id(0), first = 2 * step * (i / step) + i % step;
    out[first] = in[first] + in[first + step];
    out[first + step] = in[first] - in[first + step];
}

/* launch
n, taps = 1 << 18, 63
size, local = (n,), (128,)
args = [zeros(n, "i2"), ints(n + taps, -2000, 2000, "i2"), ints(taps, -500, 500, "i2"), i32(taps)]
*/
// A filter in fixed point.
kernel void fixed_filter(global short *out, global const short *signal, constant short *weights, int taps) {
    int i = get_global_id(0), sum = 0;
    for (int k = 0; k < taps; k++) sum = mad24((int)signal[i + k], (int)weights[k], sum);
    out[i] = convert_short_sat(sum >> 10);
}

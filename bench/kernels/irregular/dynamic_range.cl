/* launch
rows, cols = 1024, 2048
size, local = (cols // 4, rows // 16), (64, 4)
args = [Out(np.tile(np.array([1e9, -1e9], "f4"), cols)), reals(rows * cols, -6, 6), i32(cols), i32(16)]
*/
// Calibration for quantisation: the range of each channel, merged with compare-and-swap.
void merge(volatile global float *p, float v, bool upper) {
    uint old = as_uint(*p), assumed;
    do {
        assumed = old;
        float wanted = upper ? fmax(as_float(assumed), v) : fmin(as_float(assumed), v);
        old = atomic_cmpxchg((volatile global uint *)p, assumed, as_uint(wanted));
    } while (old != assumed);
}
kernel void dynamic_range(global float *range, global const float4 *activations, int cols, int rows_each) {
    int x = get_global_id(0), first = get_global_id(1) * rows_each;
    float4 low = INFINITY, high = -INFINITY;
    for (int r = first; r < first + rows_each; r++) {
        float4 v = activations[r * (cols / 4) + x];
        low = fmin(low, v);
        high = fmax(high, v);
    }
    float lows[4], highs[4];
    vstore4(low, 0, lows);
    vstore4(high, 0, highs);
    for (int k = 0; k < 4; k++) {
        merge(&range[8 * x + 2 * k], lows[k], false);
        merge(&range[8 * x + 2 * k + 1], highs[k], true);
    }
}

/* launch
n = 1 << 19
size = (n,)
args = [zeros(4096), ints(n, 0, 4096), ints(n, 0, 8).astype("f4")]
*/
// Adds floats into bins with a loop around an exchange.
kernel void scatter_add(volatile global float *bins, global const int *index, global const float *values) {
    int i = get_global_id(0);
    volatile global int *bin = (volatile global int *)(bins + index[i]);
    int old;
    do old = *bin;
    while (atomic_cmpxchg(bin, old, as_int(as_float(old) + values[i])) != old);
}

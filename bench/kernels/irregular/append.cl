/* launch
n = 1 << 21
size = (n,)
args = [np.zeros(n, "f4"), zeros(1, "u4"), reals(n, 0, 1)]
*/
// Appends the values over a threshold to a ring.
kernel void append(global float *list, global uint *count, global const float *values) {
    float value = values[get_global_id(0)];
    if (value > 0.7f) list[atomic_inc(count) % get_global_size(0)] = value;
}

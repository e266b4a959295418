/* launch
n = 1 << 21
size, local = (n,), (256,)
args = [zeros(256, "u4"), ints(n, 0, 256, "u1")]
*/
// A histogram with no local copy.
kernel void global_histogram(global uint *bins, global const uchar *data) {
    atomic_inc(&bins[data[get_global_id(0)]]);
}

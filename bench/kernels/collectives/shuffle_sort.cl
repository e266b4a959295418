/* launch
n = 1 << 20
size, local, options = (n,), (128,), "-cl-std=CL3.0"
args = [zeros(n, "i4"), ints(n, 0, 1 << 30)]
*/
// A bitonic network that sorts each run of 32 keys in registers.
__attribute__((intel_reqd_sub_group_size(32)))
kernel void shuffle_sort(global int *out, global const int *in) {
    uint lane = get_sub_group_local_id();
    int key = in[get_global_id(0)];
    for (uint run = 2; run <= 32; run *= 2)
        for (uint step = run / 2; step > 0; step /= 2) {
            int other = sub_group_shuffle_xor(key, step);
            bool keeps_lower = ((lane & step) == 0) == ((lane & run) == 0);
            key = keeps_lower ? min(key, other) : max(key, other);
        }
    out[get_global_id(0)] = key;
}

/* launch
n, run = 1 << 20, 64
size = (n // run // 2,)
args = [zeros(n, "i4"), np.sort(ints(n, 0, 1 << 30).reshape(-1, run)).ravel(), i32(run)]
*/
// One step of a merge sort: each work-item merges two sorted runs.
kernel void merge_runs(global int *out, global const int *in, int run) {
    int start = get_global_id(0) * 2 * run, a = start, b = start + run, middle = b, end = b + run;
    for (int k = start; k < end; k++)
        if (a < middle && (b >= end || in[a] <= in[b])) out[k] = in[a++];
        else out[k] = in[b++];
}

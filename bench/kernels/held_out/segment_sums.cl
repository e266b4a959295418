/* launch
segments = 1 << 15
size = (segments,)
ends = np.cumsum(ints(segments, 0, 64)).astype("i4")
args = [zeros(segments, "f8"), np.concatenate([[0], ends]).astype("i4"), reals(int(ends[-1]), 0, 1, "f8")]
*/
// A compensated sum of each run of elements.
kernel void segment_sums(global double *out, global const int *starts, global const double *in) {
    int id = get_global_id(0);
    double sum = 0, lost = 0;
    for (int i = starts[id]; i < starts[id + 1]; i++) {
        double term = in[i] - lost, next = sum + term;
        lost = next - sum - term, sum = next;
    }
    out[id] = sum;
}

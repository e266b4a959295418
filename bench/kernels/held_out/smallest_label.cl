/* launch
n = 1 << 18
size, local = (n,), (128,)
degrees = np.minimum(1 + (1 / reals(n, 0.002, 1)).astype("i4"), 400)
args = [zeros(n, "i4"), zeros(1, "i4"), np.concatenate([[0], np.cumsum(degrees)]).astype("i4"), ints(int(degrees.sum()), 0, n), ints(n, 0, n)]
*/
// One round of label propagation on a graph with a few very busy vertices.
kernel void smallest_label(global int *out, global int *changed, global const int *starts, global const int *targets, global const int *labels) {
    int v = get_global_id(0), label = labels[v];
    for (int e = starts[v]; e < starts[v + 1]; e++) label = min(label, labels[targets[e]]);
    if (label != labels[v]) *changed = 1;
    out[v] = label;
}

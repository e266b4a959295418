/* launch
n = 1 << 17
starts = np.concatenate([[0], np.cumsum((2 + 40 * reals(n) ** 4).astype("i4"))]).astype("i4")
colours = np.where(reals(n) < 0.6, ints(n, 0, 12), -1).astype("i4")
size, local = (n,), (256,)
args = [zeros(n, "i4"), zeros(1, "i4"), colours, starts, ints(int(starts[-1]), 0, n), ints(n, 0, 1 << 32, "u4"), i32(n)]
*/
// A round of Jones and Plassmann's colouring: a vertex that outranks its blank neighbours takes the first free colour.
kernel void graph_colouring(global int *next, global int *remaining, global const int *colours,
                            global const int *starts, global const int *edges, global const uint *ranks, int n) {
    int v = get_global_id(0);
    if (v >= n) return;
    int colour = colours[v];
    if (colour < 0) {
        uint rank = ranks[v], used = 0;
        bool highest = true;
        for (int e = starts[v]; e < starts[v + 1]; e++) {
            int u = edges[e];
            if (u == v) continue;
            if (colours[u] >= 0) {
                used |= 1u << colours[u];
            } else if (ranks[u] > rank || (ranks[u] == rank && u > v)) {
                highest = false;
                break;
            }
        }
        if (highest) colour = 31 - clz(~used & (used + 1));
        else atomic_inc(remaining);
    }
    next[v] = colour;
}

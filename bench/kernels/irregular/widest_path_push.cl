/* launch
n, m = 1 << 17, 1 << 19
width = ints(n, 0, 1000) * (ints(n, 0, 3) > 0).astype("i4")
edges = np.stack([np.sort(ints(m, 0, n)), ints(m, 0, n), ints(m, 1, 1000)], 1).ravel()
size, local = (m,), (256,)
args = [Out(width.copy()), zeros(1, "i4"), width, edges, i32(m)]
*/
// An edge-parallel round of the maximum-capacity path problem.
typedef struct { int from, to, capacity; } Edge;
kernel void widest_path_push(global int *next, global int *changed, global const int *width, global const Edge *edges, int m) {
    int e = get_global_id(0);
    if (e >= m) return;
    Edge edge = edges[e];
    int through = min(width[edge.from], edge.capacity);
    if (through > width[edge.to]) {
        int old = atomic_max(&next[edge.to], through);
        if (old < through) atomic_or(changed, 1);
    }
}

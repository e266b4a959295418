/* launch
n = 1 << 18
size = (n,)
args = [Out(np.full(n, 1 << 30, "i4")), ints(n, 0, 1000), ints(4 * n, 0, n), ints(4 * n, 1, 100)]
*/
// One round of shortest paths, from the nearer half of the nodes.
kernel void relax(global int *next, global const int *distance, global const int *target, global const int *weight) {
    int node = get_global_id(0);
    if (distance[node] < 500)
        for (int edge = 4 * node; edge < 4 * node + 4; edge++)
            atomic_min(&next[target[edge]], distance[node] + weight[edge]);
}

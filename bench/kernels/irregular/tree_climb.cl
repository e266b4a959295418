/* launch
n = 1 << 18
size, local = (n,), (128,)
args = [zeros(2 * n, "i4"), np.zeros(n, "i4"), ints(n, 0, 99), i32(n)]
*/
// Fills a tree of maxima from its leaves. The second work-item to reach a node goes on.
kernel void tree_climb(volatile global int *tree, global int *visits, global const int *leaves, int count) {
    int node = count + get_global_id(0);
    tree[node] = leaves[get_global_id(0)];
    while (node > 1) {
        node /= 2;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        if (atomic_inc(visits + node) % 2 == 0) return;
        tree[node] = max(tree[2 * node], tree[2 * node + 1]);
    }
}

/* launch
nodes = 1 << 17
size = (nodes,)
starts = np.concatenate([[0], np.cumsum(ints(nodes, 0, 12))]).astype("i4")
args = [zeros(nodes), starts, ints(int(starts[-1]), 0, nodes), reals(nodes), ints(nodes, 1, 12)]
*/
// One round of PageRank.
kernel void page_rank(global float *next, global const int *starts, global const int *sources, global const float *rank, global const int *degree) {
    int node = get_global_id(0);
    float sum = 0;
    for (int edge = starts[node]; edge < starts[node + 1]; edge++)
        sum += rank[sources[edge]] / degree[sources[edge]];
    next[node] = 0.15f + 0.85f * sum;
}

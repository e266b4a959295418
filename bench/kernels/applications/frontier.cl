/* launch
n = 1 << 18
starts = np.concatenate([[0], np.cumsum(ints(n, 1, 12))]).astype("i4")
size, local = (n,), (256,)
args = [zeros(n, "u1"), ints(n, 0, 8, "u1"), starts, ints(starts[-1], 0, n), i32(n)]
*/
// One level of a breadth-first search.
kernel void frontier(global uchar *reached, global const uchar *level, global const int *start,
                     global const int *neighbour, int n) {
    int node = get_global_id(0);
    if (node < n && level[node] == 1)
        for (int edge = start[node]; edge < start[node + 1]; edge++)
            if (level[neighbour[edge]] > 1)
                reached[neighbour[edge]] = 1;
}

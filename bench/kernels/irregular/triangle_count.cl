/* launch
n, degree = 1 << 13, 24
size, local = (n * degree,), (128,)
edges = np.sort(ints(n * degree, 0, n).reshape(n, degree), 1).ravel()
args = [zeros(n * degree, "i4"), np.arange(n + 1, dtype="i4") * degree, np.repeat(np.arange(n, dtype="i4"), degree), edges]
*/
// The neighbours that the two ends of each edge share.
kernel void triangle_count(global int *out, global const int *starts, global const int *from, global const int *to) {
    int edge = get_global_id(0), u = from[edge], v = to[edge], count = 0;
    int i = starts[u], j = starts[v];
    while (i < starts[u + 1] && j < starts[v + 1]) {
        if (to[i] < to[j]) i++;
        else if (to[i] > to[j]) j++;
        else count++, i++, j++;
    }
    out[edge] = count;
}

/* launch
n = 1024
size, local = (n, n), (16, 16)
args = [Out(ints(n * n, 1, 1000)), i32(n), i32(77)]
*/
// One step of Floyd and Warshall's algorithm, in place.
kernel void shortest_paths(global int *d, int n, int k) {
    int x = get_global_id(0), y = get_global_id(1), via = d[y * n + k] + d[k * n + x];
    if (via < d[y * n + x]) d[y * n + x] = via;
}

/* launch
n = 1 << 11
size, local = (n,), (64,)
args = [zeros(n, "u4"), ints(n, 0, 1 << 30, "u4"), i32(n)]
*/
// Sorts by counting the smaller keys.
kernel void rank_sort(global uint *out, global const uint *in, int n) {
    int i = get_global_id(0), rank = 0;
    uint key = in[i];
    for (int j = 0; j < n; j++) rank += in[j] < key || (in[j] == key && j < i);
    out[rank] = key;
}

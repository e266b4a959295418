/* launch
n, m = 1 << 14, 32
size = (n,)
args = [zeros(n * m, "i4"), ints(n * m, 0, 1000)]
*/
// Each work-item sorts its own short list by insertion.
kernel void insertion_sort(global int *out, global const int *in) {
    int row = get_global_id(0), list[32];
    for (int i = 0; i < 32; i++) {
        int key = in[row * 32 + i], j = i;
        for (; j > 0 && list[j - 1] > key; j--) list[j] = list[j - 1];
        list[j] = key;
    }
    for (int i = 0; i < 32; i++) out[row * 32 + i] = list[i];
}

/* launch
n = 1 << 13
size = (n,)
args = [zeros(n, "u1"), ints(n * 256, 0, 64, "u1"), i32(256)]
*/
// The commonest value of each record, with a private histogram.
kernel void commonest(global uchar *out, global const uchar *records, int length) {
    int id = get_global_id(0), best = 0;
    ushort counts[64] = {0};
    for (int i = 0; i < length; i++) counts[records[id * length + i]]++;
    for (int v = 1; v < 64; v++)
        if (counts[v] > counts[best]) best = v;
    out[id] = best;
}

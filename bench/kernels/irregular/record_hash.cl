/* launch
n = 1 << 12
size = (n,)
args = [zeros(n, "u4"), ints(n * 256, 0, 256, "u1"), i32(256)]
*/
// FNV-1a over each record.
kernel void record_hash(global uint *out, global const uchar *records, int length) {
    global const uchar *record = records + get_global_id(0) * length;
    uint hash = 2166136261u;
    for (int i = 0; i < length; i++) hash = (hash ^ record[i]) * 16777619u;
    out[get_global_id(0)] = hash;
}

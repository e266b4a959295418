/* launch
groups, each = 256, 256
size, local = (groups * 64,), (64,)
args = [zeros(groups * 64, "u4"), ints(groups * 64 * each, 0, 256, "u1"), i32(each // 4)]
*/
// A histogram with a column of counters for each work-item, and so no atomics.
kernel void private_bins(global uint *out, global const uchar4 *data, int each) {
    local ushort counts[64 * 64];
    int id = get_local_id(0);
    for (int bin = 0; bin < 64; bin++) counts[bin * 64 + id] = 0;
    for (int i = 0; i < each; i++) {
        uchar4 bins = data[(get_group_id(0) * each + i) * 64 + id] >> (uchar)2;
        counts[bins.x * 64 + id]++, counts[bins.y * 64 + id]++, counts[bins.z * 64 + id]++, counts[bins.w * 64 + id]++;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint sum = 0;
    for (int i = 0; i < 64; i++) sum += counts[id * 64 + (i + id) % 64];
    out[get_global_id(0)] = sum;
}

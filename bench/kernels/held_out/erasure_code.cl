/* launch
shards, spares, length = 10, 4, 1 << 17
powers = [1]
for _ in range(511): powers.append((powers[-1] << 1) ^ (0x11D if powers[-1] & 0x80 else 0))
logs = np.zeros(256, "u1")
logs[powers[:255]] = np.arange(255)
size, local = (length // 4, spares), (256, 1)
args = [zeros(spares * length, "u1"), ints(shards * length, 0, 256, "u1"), ints(spares * shards, 1, 256, "u1"),
        np.array(powers, "u1"), logs, i32(shards), i32(length // 4)]
*/
// Reed and Solomon's spare shards for storage, multiplying in GF(256) with tables in local memory.
uchar field_product(uchar a, uchar b, local const uchar *powers, local const uchar *logs) {
    if (a == 0 || b == 0) return 0;
    return powers[logs[a] + logs[b]];
}
kernel void erasure_code(global uchar4 *spares, global const uchar4 *data, constant uchar *matrix,
                         global const uchar *all_powers, global const uchar *all_logs, int shards, int quads) {
    local uchar powers[512], logs[256];
    for (int k = get_local_id(0); k < 512; k += get_local_size(0)) powers[k] = all_powers[k];
    for (int k = get_local_id(0); k < 256; k += get_local_size(0)) logs[k] = all_logs[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    int i = get_global_id(0), row = get_global_id(1);
    uchar4 sum = (uchar4)(0);
    for (int k = 0; k < shards; k++) {
        uchar factor = matrix[row * shards + k];
        uchar4 d = data[k * quads + i];
        sum.x ^= field_product(factor, d.x, powers, logs);
        sum.y ^= field_product(factor, d.y, powers, logs);
        sum.z ^= field_product(factor, d.z, powers, logs);
        sum.w ^= field_product(factor, d.w, powers, logs);
    }
    spares[row * quads + i] = sum;
}

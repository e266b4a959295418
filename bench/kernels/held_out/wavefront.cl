/* launch
blocks = 512
size, local = (blocks * 16,), (16,)
args = [zeros(blocks * 256, "i4"), ints(blocks * 256, -3, 4)]
*/
// A wavefront over a tile, as in sequence alignment.
kernel void wavefront(global int *out, global const int *scores) {
    local int table[17][17], gain[16][16];
    int t = get_local_id(0), base = get_group_id(0) * 256;
    for (int y = 0; y < 16; y++) gain[y][t] = scores[base + y * 16 + t];
    table[t + 1][0] = table[0][t + 1] = -t - 1;
    if (t == 0) table[0][0] = 0;
    for (int m = 0; m < 31; m++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int x = t + 1, y = m - t + 1;
        if (y >= 1 && y <= 16)
            table[y][x] = max(table[y - 1][x - 1] + gain[y - 1][x - 1], max(table[y][x - 1], table[y - 1][x]) - 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int y = 0; y < 16; y++) out[base + y * 16 + t] = table[y + 1][t + 1];
}

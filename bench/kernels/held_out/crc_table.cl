/* launch
n = 1 << 14
size = (n,)
args = [zeros(n, "u4"), ints(n * 256, 0, 256, "u1"), ints(256, 0, 1 << 32, "u4"), i32(256)]
*/
// The CRC of each page, by table.
kernel void crc_table(global uint *out, global const uchar *data, constant uint *table, int length) {
    size_t page = get_global_id(0);
    uint crc = ~0u;
    for (int i = 0; i < length; i++) crc = table[(crc ^ data[page * length + i]) & 255] ^ crc >> 8;
    out[page] = ~crc;
}

/* launch
n, words = 1 << 14, 32
size = (n,)
args = [zeros(n, "u4"), ints(n * words * 4, 0, 256, "u1"), ints(256, 0, 1 << 32, "u4"), u32(words * 4)]
*/
// A table-driven checksum of one message a work-item.
kernel void checksum(global uint *sums, global const uchar *data, constant uint *table, uint length) {
    global const uchar *p = data + get_global_id(0) * length;
    uint sum = ~0u;
    for (uint i = 0; i < length; i++)
        sum = table[(sum ^ *p++) & 255] ^ sum >> 8;
    sums[get_global_id(0)] = ~sum;
}

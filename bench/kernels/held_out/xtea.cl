/* launch
n = 1 << 16
size = (n,)
args = [zeros(n * 2, "u4"), ints(n * 2, 0, 1 << 31, "u4"), ints(4, 0, 1 << 31, "u4")]
*/
// The XTEA block cipher.
kernel void xtea(global uint2 *out, global const uint2 *in, constant uint *key) {
    uint2 v = in[get_global_id(0)];
    uint sum = 0;
    for (int round = 0; round < 32; round++) {
        v.x += ((v.y << 4 ^ v.y >> 5) + v.y) ^ (sum + key[sum & 3]);
        sum += 0x9e3779b9;
        v.y += ((v.x << 4 ^ v.x >> 5) + v.x) ^ (sum + key[sum >> 11 & 3]);
    }
    out[get_global_id(0)] = v;
}

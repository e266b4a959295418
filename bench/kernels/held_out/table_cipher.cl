/* launch
n = 1 << 15
size = (n,)
args = [zeros(n * 4, "u4"), ints(n * 4, 0, 1 << 32, "u4"), ints(1024, 0, 1 << 32, "u4"), ints(44, 0, 1 << 32, "u4")]
*/
// Rounds of table look-ups in the manner of AES.
#define MIX(a, b, c, d) (t[a >> 24] ^ t[256 + (b >> 16 & 255)] ^ t[512 + (c >> 8 & 255)] ^ t[768 + (d & 255)])
kernel void table_cipher(global uint4 *out, global const uint4 *in, constant uint *t, constant uint4 *keys) {
    uint4 s = in[get_global_id(0)] ^ keys[0];
    for (int round = 1; round <= 10; round++)
        s = (uint4)(MIX(s.x, s.y, s.z, s.w), MIX(s.y, s.z, s.w, s.x), MIX(s.z, s.w, s.x, s.y), MIX(s.w, s.x, s.y, s.z)) ^ keys[round];
    out[get_global_id(0)] = s;
}

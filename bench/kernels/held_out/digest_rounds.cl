/* launch
n = 1 << 16
size = (n,)
args = [zeros(8 * n, "u4"), ints(16 * n, 0, 1 << 32, "u4"), ints(64, 0, 1 << 32, "u4")]
*/
// The compression function of SHA-256, with its whole schedule in an array.
#define ROR(x, n) rotate((x), 32u - (n))
kernel void digest_rounds(global uint *out, global const uint *in, constant uint *k) {
    uint w[64], s[8], id = get_global_id(0);
    for (int i = 0; i < 16; i++) w[i] = as_uint(as_uchar4(in[16 * id + i]).wzyx);
    for (int i = 16; i < 64; i++)
        w[i] = w[i - 16] + w[i - 7] + (ROR(w[i - 15], 7) ^ ROR(w[i - 15], 18) ^ w[i - 15] >> 3)
             + (ROR(w[i - 2], 17) ^ ROR(w[i - 2], 19) ^ w[i - 2] >> 10);
    for (int i = 0; i < 8; i++) s[i] = k[i];
    for (int i = 0; i < 64; i++) {
        uint t = s[7] + (ROR(s[4], 6) ^ ROR(s[4], 11) ^ ROR(s[4], 25)) + bitselect(s[6], s[5], s[4]) + k[i] + w[i];
        uint u = (ROR(s[0], 2) ^ ROR(s[0], 13) ^ ROR(s[0], 22)) + bitselect(s[0], s[1], s[0] ^ s[2]);
        for (int j = 7; j > 0; j--) s[j] = s[j - 1];
        s[4] += t, s[0] = t + u;
    }
    for (int i = 0; i < 8; i++) out[8 * id + i] = s[i];
}

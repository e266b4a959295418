/* launch
n = 1 << 15
size, local = (n,), (64,)
args = [zeros(16 * n, "u1"), ints(16 * n, 0, 256, "u1"), ints(256, 0, 256, "u1"), ints(176, 0, 256, "u1")]
*/
// Rounds in the manner of AES, a byte at a time.
uchar doubled(uchar x) { return x << 1 ^ (x & 0x80 ? 0x1b : 0); }
kernel void byte_cipher(global uchar *out, global const uchar *in, constant uchar *box, constant uchar *keys) {
    uchar s[16], t[16];
    for (int i = 0; i < 16; i++) s[i] = in[16 * get_global_id(0) + i] ^ keys[i];
    for (int round = 1; round <= 10; round++) {
        for (int i = 0; i < 16; i++) t[i] = box[s[(i + 4 * (i % 4)) % 16]];
        for (int c = 0; c < 16; c += 4) {
            uchar all = t[c] ^ t[c + 1] ^ t[c + 2] ^ t[c + 3];
            for (int r = 0; r < 4; r++)
                s[c + r] = t[c + r] ^ (round < 10 ? all ^ doubled(t[c + r] ^ t[c + (r + 1) % 4]) : 0) ^ keys[16 * round + c + r];
        }
    }
    for (int i = 0; i < 16; i++) out[16 * get_global_id(0) + i] = s[i];
}

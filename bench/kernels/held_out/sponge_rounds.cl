/* launch
n = 1 << 14
size = (n,)
args = [zeros(4 * n, "u8"), ints(24, 0, 1 << 62, "u8"), np.uint64(99)]
*/
// A permutation in the manner of Keccak, on 25 words of 64 bits.
kernel void sponge_rounds(global ulong *out, constant ulong *marks, ulong seed) {
    ulong s[25] = {seed, get_global_id(0)}, c[5], b[25];
    for (int round = 0; round < 24; round++) {
        for (int x = 0; x < 5; x++) c[x] = s[x] ^ s[x + 5] ^ s[x + 10] ^ s[x + 15] ^ s[x + 20];
        for (int i = 0; i < 25; i++) {
            int x = i % 5, y = i / 5;
            b[y + 5 * ((2 * x + 3 * y) % 5)] = rotate(s[i] ^ c[(x + 4) % 5] ^ rotate(c[(x + 1) % 5], 1UL), (ulong)(i * (i + 1) / 2 % 64));
        }
        for (int i = 0; i < 25; i++) s[i] = b[i] ^ (~b[i / 5 * 5 + (i + 1) % 5] & b[i / 5 * 5 + (i + 2) % 5]);
        s[0] ^= marks[round];
    }
    for (int i = 0; i < 4; i++) out[4 * get_global_id(0) + i] = s[i];
}

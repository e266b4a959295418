__device__ unsigned rotate(unsigned x, int n) { return x << n | x >> (32 - n); }

extern "C" __global__ void sha1_block(unsigned *digest, const unsigned *message, int count) {
    int item = blockIdx.x * blockDim.x + threadIdx.x;
    if (item >= count)
        return;
    unsigned w[80];
    for (int t = 0; t < 16; t++)
        w[t] = message[item * 16 + t];
    for (int t = 16; t < 80; t++)
        w[t] = rotate(w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16], 1);
    unsigned h[5] = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0};
    unsigned a = h[0], b = h[1], c = h[2], d = h[3], e = h[4];
    for (int t = 0; t < 80; t++) {
        unsigned mix = t < 20   ? ((b & c) | (~b & d)) + 0x5A827999
                       : t < 40 ? (b ^ c ^ d) + 0x6ED9EBA1
                       : t < 60 ? ((b & c) | (b & d) | (c & d)) + 0x8F1BBCDC
                                : (b ^ c ^ d) + 0xCA62C1D6;
        unsigned next = rotate(a, 5) + mix + e + w[t];
        e = d, d = c, c = rotate(b, 30), b = a, a = next;
    }
    unsigned state[5] = {a, b, c, d, e};
    for (int word = 0; word < 5; word++)
        digest[item * 5 + word] = h[word] + state[word];
}

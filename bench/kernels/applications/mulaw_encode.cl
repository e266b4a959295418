/* launch
n = 1 << 22
size = (n,)
args = [zeros(n, "u1"), ints(n, -32768, 32768, "i2")]
*/
// G.711 companding.
kernel void mulaw_encode(global uchar *out, global const short *pcm) {
    int i = get_global_id(0);
    int sample = pcm[i];
    int negative = sample < 0 ? 0x80 : 0;
    sample = min((int)abs(sample), 32635) + 0x84;
    int exponent = 24 - clz(sample);
    out[i] = ~(negative | exponent << 4 | (sample >> (exponent + 3) & 0x0f));
}

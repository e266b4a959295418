/* launch
n = 1 << 21
size = (n // 32,)
args = [zeros(n // 32 * 20, "u1"), (ints(n, -1000, 1000) / 8).astype("f4")]
outliers = 1e-2
*/
// Each work-item turns 32 values into a scale and 32 nibbles.
typedef struct { float scale; uchar nibbles[16]; } Block;
kernel void quantize_blocks(global Block *out, global const float *in) {
    size_t i = get_global_id(0);
    float most = 0;
    for (int j = 0; j < 32; j++) most = fmax(most, fabs(in[32 * i + j]));
    float factor = most > 0 ? 7.5f / most : 0;
    out[i].scale = most;
    for (int j = 0; j < 16; j++)
        out[i].nibbles[j] = min(15, (int)(in[32 * i + j] * factor + 8.01f)) | min(15, (int)(in[32 * i + j + 16] * factor + 8.01f)) << 4;
}

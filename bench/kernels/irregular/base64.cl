/* launch
n = 1 << 20
size = (n,)
args = [zeros(n * 4, "u1"), ints(n * 3, 0, 256, "u1")]
*/
constant char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
kernel void base64(global uchar *out, global const uchar *in) {
    size_t i = get_global_id(0);
    uint bits = in[3 * i] << 16 | in[3 * i + 1] << 8 | in[3 * i + 2];
    for (int k = 0; k < 4; k++) out[4 * i + k] = digits[bits >> (18 - 6 * k) & 63];
}

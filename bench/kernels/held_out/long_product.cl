/* launch
n = 1 << 16
size = (n,)
args = [zeros(16 * n, "u4"), ints(8 * n, 0, 1 << 32, "u4"), ints(8 * n, 0, 1 << 32, "u4")]
*/
// Products of 256-bit numbers.
typedef struct { uint limb[8]; } Number;
kernel void long_product(global uint *out, global const Number *left, global const Number *right) {
    size_t id = get_global_id(0);
    Number a = left[id], b = right[id];
    uint result[16] = {0};
    for (int i = 0; i < 8; i++) {
        ulong carry = 0;
        for (int j = 0; j < 8; j++) {
            carry += (ulong)a.limb[i] * b.limb[j] + result[i + j];
            result[i + j] = carry;
            carry >>= 32;
        }
        result[i + 8] = carry;
    }
    for (int i = 0; i < 16; i++) out[16 * id + i] = result[i];
}

/* launch
n = 1 << 15
size = (n,)
args = [zeros(n, "u4"), ints(n, 2, 1 << 30, "u4"), ints(n, 1, 1 << 31, "u4"), u32(2147483629)]
*/
// Modular exponentiation with 64-bit products.
kernel void mod_power(global uint *out, global const uint *bases, global const uint *exponents, uint modulus) {
    int i = get_global_id(0);
    ulong result = 1, base = bases[i];
    for (uint e = exponents[i]; e; e >>= 1) {
        if (e & 1) result = result * base % modulus;
        base = base * base % modulus;
    }
    out[i] = result;
}

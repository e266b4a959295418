/* launch
n = 1 << 18
size = (n,)
args = [zeros(n, "u8"), np.uint64(12345), i32(16)]
*/
// A 64-bit mixing function.
kernel void mix_bits(global ulong *out, ulong seed, int rounds) {
    ulong state = seed + get_global_id(0), sum = 0;
    for (int i = 0; i < rounds; i++) {
        ulong z = state += 0x9e3779b97f4a7c15;
        z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
        z = (z ^ z >> 27) * 0x94d049bb133111eb;
        sum += mul_hi(z ^ z >> 31, 1000003UL);
    }
    out[get_global_id(0)] = sum;
}

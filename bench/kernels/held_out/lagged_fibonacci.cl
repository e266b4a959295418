/* launch
n = 1 << 14
size = (n,)
args = [zeros(n, "u4"), u32(7), i32(64)]
*/
// A generator with a private table that it walks through in order.
kernel void lagged_fibonacci(global uint *out, uint seed, int rounds) {
    uint state[17], x = seed + get_global_id(0), sum = 0;
    for (int i = 0; i < 17; i++) state[i] = x = x * 1664525 + 1013904223;
    for (int i = 0; i < rounds * 4; i++) sum ^= state[i % 17] += state[(i + 12) % 17];
    out[get_global_id(0)] = sum;
}

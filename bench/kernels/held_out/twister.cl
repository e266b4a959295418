/* launch
n = 2048
size = (n,)
args = [zeros(n * 512), ints(n, 1, 1 << 32, "u4"), i32(512)]
*/
// A small Mersenne twister for each work-item.
kernel void twister(global float *out, global const uint *seeds, int count) {
    int id = get_global_id(0), at = 0;
    uint state[19];
    state[0] = seeds[id];
    for (int i = 1; i < 19; i++) state[i] = 1812433253u * (state[i - 1] ^ state[i - 1] >> 30) + i;
    for (int i = 0; i < count; i++) {
        int next = at + 1 >= 19 ? 0 : at + 1, far = at + 9 >= 19 ? at - 10 : at + 9;
        uint x = (state[at] & 0xfffffffe) | (state[next] & 1);
        x = state[at] = state[far] ^ x >> 1 ^ (x & 1 ? 0xcef725c0 : 0);
        at = next;
        x ^= x >> 12, x ^= x << 7 & 0xa5b6dd80, x ^= x << 15 & 0xffd58000, x ^= x >> 18;
        out[id + i * get_global_size(0)] = (x + 1.0f) / 4294967296.0f;
    }
}

/* launch
n, bits = 1 << 17, 1 << 22
size = (n,)
args = [zeros(bits // 32, "u4"), ints(n, 0, 1 << 62, "u8"), u32(bits - 1), i32(4)]
*/
// Builds a Bloom filter by double hashing.
kernel void bloom_insert(volatile global uint *filter, global const ulong *keys, uint mask, int hashes) {
    ulong h = keys[get_global_id(0)];
    h = (h ^ (h >> 30)) * 0xbf58476d1ce4e5b9UL;
    h = (h ^ (h >> 27)) * 0x94d049bb133111ebUL;
    h ^= h >> 31;
    uint a = (uint)h, b = (uint)(h >> 32) | 1;
    for (int i = 0; i < hashes; i++) {
        uint bit = (a + i * b) & mask;
        atomic_or(&filter[bit >> 5], 1u << (bit & 31));
    }
}

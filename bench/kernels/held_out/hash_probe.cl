/* launch
n = 1 << 19
table = ints(1 << 18, 1, 1 << 20, "u4") * (ints(1 << 18, 0, 10) < 7).astype("u4")
size = (n,)
args = [zeros(n, "i4"), ints(n, 1, 1 << 20, "u4"), table, u32((1 << 18) - 1)]
*/
// Looks keys up in a hash table with linear probing.
kernel void hash_probe(global int *found, global const uint *keys, global const uint *table, uint mask) {
    uint key = keys[get_global_id(0)], slot = (key * 2654435761u >> 12) & mask;
    while (table[slot] != 0 && table[slot] != key) slot = (slot + 1) & mask;
    found[get_global_id(0)] = table[slot] == key ? slot : -(int)slot;
}

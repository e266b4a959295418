/* launch
parts, rows = 512, 1024
size, local = (parts * 128,), (128,)
args = [zeros(parts, "i4"), zeros(parts, "i4"), (ints(parts * rows, 1, 600, "u4") * u32(7919)), ints(parts * rows, 1, 50), i32(rows), i32(100)]
*/
#define SLOTS 1024
#define EMPTY 0u
// GROUP BY key HAVING SUM(quantity) > limit, a partition per group in a local hash table: counts all groups and those that pass.
__kernel void local_hash_groups(__global int *groups, __global int *passing, __global const uint *keys, __global const int *quantity,
                                int rows, int limit)
{
    __local uint slotKey[SLOTS];
    __local int slotSum[SLOTS];
    int tid = get_local_id(0), threads = get_local_size(0), part = get_group_id(0);
    for (int s = tid; s < SLOTS; s += threads) {
        slotKey[s] = EMPTY;
        slotSum[s] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int r = part * rows + tid; r < (part + 1) * rows; r += threads) {
        uint key = keys[r], s = key * 2654435761u >> 22;
        while (true) {
            uint seen = atomic_cmpxchg(&slotKey[s], EMPTY, key);
            if (seen == EMPTY || seen == key) break;
            s = (s + 1) & (SLOTS - 1);
        }
        atomic_add(&slotSum[s], quantity[r]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int used = 0, big = 0;
    for (int s = tid; s < SLOTS; s += threads) {
        used += slotKey[s] != EMPTY;
        big += slotSum[s] > limit;
    }
    atomic_add(groups + part, used);
    if (big) atomic_add(passing + part, big);
}

/* launch
n = 1 << 20
size, local = (n,), (256,)
args = [zeros(n // 256, "u4"), ints(n, 1, 400, "u4")]
*/
// Counts a group's different keys in a local set. A slot is read before it is claimed.
kernel void distinct_keys(global uint *counts, global const uint *keys) {
    local uint slots[512];
    local uint count;
    int lane = get_local_id(0);
    slots[lane] = slots[lane + 256] = 0;
    if (lane == 0) count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint key = keys[get_global_id(0)];
    for (uint at = key * 2654435761u >> 23;; at = (at + 1) & 511) {
        uint seen = ((volatile local uint *)slots)[at];
        if (seen == 0) seen = atomic_cmpxchg(slots + at, 0, key);
        if (seen == 0) atomic_inc(&count);
        if (seen == 0 || seen == key) break;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane == 0) counts[get_group_id(0)] = count;
}

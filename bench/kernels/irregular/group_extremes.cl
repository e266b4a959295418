/* launch
n, keys = 1 << 19, 100
size, local = (n // 16,), (256,)
args = [Out(np.tile(np.array([0, 0, 2**31 - 1, 0], "i4"), keys)), ints(n, 0, keys, "u2"), ints(n, 0, 50000), i32(keys)]
*/
// COUNT, SUM, MIN and MAX by key: first in local memory, then merged.
typedef struct { uint count, sum; int low, high; } Group;
kernel void group_extremes(global Group *result, global const ushort *key, global const int *value, int keys) {
    local Group table[128];
    int lid = get_local_id(0), threads = get_local_size(0);
    if (lid < keys) table[lid] = (Group){0, 0, INT_MAX, INT_MIN};
    barrier(CLK_LOCAL_MEM_FENCE);
    int base = get_group_id(0) * threads * 16 + lid;
    for (int i = 0; i < 16; i++) {
        local Group *g = &table[key[base + i * threads]];
        int v = value[base + i * threads];
        atomic_inc(&g->count);
        atomic_add(&g->sum, (uint)v);
        atomic_min(&g->low, v);
        atomic_max(&g->high, v);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < keys && table[lid].count) {
        atomic_add(&result[lid].count, table[lid].count);
        atomic_add(&result[lid].sum, table[lid].sum);
        atomic_min(&result[lid].low, table[lid].low);
        atomic_max(&result[lid].high, table[lid].high);
    }
}

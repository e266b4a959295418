/* launch
n = 1 << 18
size, local = (n // 2,), (256,)
args = [zeros(n, "u4"), zeros(n, "u4"), (np.arange(n, dtype="u4") * np.uint32(2654435761))]
*/
// Sorts keys with their places, in a network in local memory.
void order(local uint *keys, local uint *places, uint a, uint b) {
    if (keys[a] > keys[b]) {
        uint key = keys[a], place = places[a];
        keys[a] = keys[b], places[a] = places[b];
        keys[b] = key, places[b] = place;
    }
}
kernel void odd_even_merge(global uint *sorted, global uint *origins, global const uint *in) {
    local uint keys[512], places[512];
    uint id = get_local_id(0), base = get_group_id(0) * 512;
    for (uint i = id; i < 512; i += 256) keys[i] = in[base + i], places[i] = i;
    for (uint size = 2; size <= 512; size <<= 1)
        for (uint stride = size / 2; stride > 0; stride >>= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint at = 2 * id - (id & (stride - 1));
            if (stride == size / 2) order(keys, places, at, at + stride);
            else if ((id & (size / 2 - 1)) >= stride) order(keys, places, at - stride, at);
        }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = id; i < 512; i += 256) sorted[base + i] = keys[i], origins[base + i] = places[i];
}

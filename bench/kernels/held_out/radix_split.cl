/* launch
n = 1 << 19
size, local = (n // 4,), (128,)
args = [zeros(n, "u4"), ints(n, 0, 1 << 32, "u4"), u32(8)]
*/
// The local step of a radix sort: a group orders its keys by four bits, with a scan for each bit.
#define GROUP 128

uint inclusive_scan(local uint *sums, uint value) {
    int at = get_local_id(0) + GROUP;
    sums[at - GROUP] = 0;
    sums[at] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = 1; distance < GROUP; distance *= 2) {
        uint earlier = sums[at - distance];
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[at] += earlier;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return sums[at];
}

kernel void radix_split(global uint4 *sorted, global const uint4 *unsorted, uint first_bit) {
    local uint sums[2 * GROUP], exchange[4 * GROUP];
    uint lane = get_local_id(0);
    uint4 keys = unsorted[get_global_id(0)];
    for (uint bit = first_bit; bit < first_bit + 4; bit++) {
        uint4 low = ~keys >> bit & 1;
        uint count = low.x + low.y + low.z + low.w;
        uint4 before = inclusive_scan(sums, count) - count + (uint4)(0, low.x, low.x + low.y, count - low.w);
        uint4 after = sums[2 * GROUP - 1] + 4 * lane + (uint4)(0, 1, 2, 3) - before;
        uint4 place = select(after, before, low != 0);
        exchange[place.x] = keys.x;
        exchange[place.y] = keys.y;
        exchange[place.z] = keys.z;
        exchange[place.w] = keys.w;
        barrier(CLK_LOCAL_MEM_FENCE);
        keys = vload4(lane, exchange);
    }
    sorted[get_global_id(0)] = keys;
}

/* launch
n, m = 2048, 512
size = (n,)
args = [zeros(n, "i4"), ints(n * 8, 0, 1 << 32, "u4"), ints(m * 8, 0, 1 << 32, "u4"), i32(m)]
*/
// Matches binary feature descriptors by their Hamming distance.
kernel void hamming(global int *match, global const uint *queries, global const uint *known, int count) {
    int i = get_global_id(0), best = 0, least = INT_MAX;
    for (int j = 0; j < count; j++) {
        int distance = 0;
        for (int k = 0; k < 8; k++) distance += popcount(queries[i * 8 + k] ^ known[j * 8 + k]);
        if (distance < least) least = distance, best = j;
    }
    match[i] = best;
}

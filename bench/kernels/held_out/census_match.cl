/* launch
w, h = 448, 256
size, local = (w, h), (16, 8)
args = [zeros(w * h, "u1"), ints(w * h, 0, 1 << 62, "u8"), ints(w * h, 0, 1 << 62, "u8"), i32(w), i32(48)]
*/
// The disparity between two views with the fewest differing bits.
kernel void census_match(global uchar *out, global const ulong *left, global const ulong *right, int w, int most) {
    int x = get_global_id(0), i = get_global_id(1) * w + x, best = 0, least = 65;
    for (int d = 0; d < most && d <= x; d++) {
        int cost = popcount(left[i] ^ right[i - d]);
        if (cost < least) least = cost, best = d;
    }
    out[i] = best;
}

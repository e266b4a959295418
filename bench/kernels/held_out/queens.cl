/* launch
size = (11 ** 3,)
args = [zeros(11 ** 3, "i4"), i32(11)]
*/
// Counts the ways to place queens after three given rows, by backtracking on a private stack.
kernel void queens(global int *counts, int n) {
    uint columns[16], left[16], right[16], open[16], all = (1u << n) - 1, c = 0, l = 0, r = 0;
    int id = get_global_id(0), found = 0;
    for (int row = 0, rest = id; row < 3; row++, rest /= n) {
        uint bit = 1u << rest % n;
        if (bit & (c | l | r)) { counts[id] = 0; return; }
        c |= bit, l = (l | bit) << 1, r = (r | bit) >> 1;
    }
    int depth = 0;
    columns[0] = c, left[0] = l, right[0] = r, open[0] = all & ~(c | l | r);
    while (depth >= 0) {
        if (!open[depth]) { depth--; continue; }
        uint bit = open[depth] & -open[depth];
        open[depth] ^= bit;
        c = columns[depth] | bit, l = (left[depth] | bit) << 1, r = (right[depth] | bit) >> 1;
        if (c == all) { found++; continue; }
        depth++;
        columns[depth] = c, left[depth] = l, right[depth] = r, open[depth] = all & ~(c | l | r);
    }
    counts[id] = found;
}

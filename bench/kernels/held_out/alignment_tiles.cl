/* launch
n, t = 1024, 16
size, local = (t * (n // t) ** 2,), (t,)
args = [zeros(n * n, "i4"), ints(n * n, -4, 12), ints(n, -50, 0), i32(n), i32(10)]
*/
// Fills one tile of an alignment table, one anti-diagonal at a time.
#define T 16
kernel void alignment_tiles(global int *out, global const int *match, global const int *edge, int n, int penalty) {
    local int score[T + 1][T + 1], bonus[T][T];
    int x = get_local_id(0), left = get_group_id(0) % (n / T) * T, top = get_group_id(0) / (n / T) * T;
    for (int y = 0; y < T; y++) bonus[y][x] = match[(top + y) * n + left + x];
    if (x == 0) score[0][0] = 0;
    score[0][x + 1] = edge[left + x];
    score[x + 1][0] = edge[top + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int d = 0; d < 2 * T - 1; d++) {
        int y = d - x;
        if (y >= 0 && y < T)
            score[y + 1][x + 1] = max(score[y][x] + bonus[y][x], max(score[y + 1][x], score[y][x + 1]) - penalty);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int y = 0; y < T; y++) out[(top + y) * n + left + x] = score[y + 1][x + 1];
}

/* launch
pairs = 2048
size, local = (32 * pairs,), (32,)
args = [zeros(32 * 32 * pairs, "i4"), ints(32 * pairs, 0, 24, "u1"), ints(32 * pairs, 0, 24, "u1"), ints(24 * 24, -4, 9), i32(3)]
*/
// Aligns two sequences a group, sweeping the anti-diagonals of their table of scores.
#define N 32
kernel void alignment(global int *scores, global const uchar *first, global const uchar *second,
                      constant int *similarity, int penalty) {
    local int table[N + 1][N + 1];
    int lane = get_local_id(0), base = get_group_id(0) * N;
    if (lane == 0)
        table[0][0] = 0;
    table[lane + 1][0] = table[0][lane + 1] = -penalty * (lane + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int diagonal = 0; diagonal < 2 * N - 1; diagonal++) {
        int row = diagonal - lane;
        if (row >= 0 && row < N) {
            int match = table[row][lane] + similarity[first[base + row] * 24 + second[base + lane]];
            table[row + 1][lane + 1] = max(match, max(table[row][lane + 1], table[row + 1][lane]) - penalty);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int row = 0; row < N; row++)
        scores[(base + row) * N + lane] = table[row + 1][lane + 1];
}

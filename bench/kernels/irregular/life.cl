/* launch
n = 2048
size, local = (n, n), (16, 16)
args = [zeros(n * n, "u1"), ints(n * n, 0, 2, "u1"), i32(n)]
*/
// One generation of Life on a torus.
kernel void life(global uchar *next, global const uchar *cells, int n) {
    int x = get_global_id(0), y = get_global_id(1), around = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if (dx || dy) around += cells[(y + dy + n) % n * n + (x + dx + n) % n];
    next[y * n + x] = around == 3 || (around == 2 && cells[y * n + x]);
}

/* launch
n = 1024
size, local = (n // 2, n), (32, 4)
args = [Out(reals(n * n, 0, 1, "f8")), reals(n * n, 0, 1, "f8"), i32(n), i32(1)]
*/
// Over-relaxation on the cells of one colour of a chessboard.
kernel void red_black(global double *u, global const double *f, int n, int colour) {
    int y = get_global_id(1), x = 2 * get_global_id(0) + (y + colour) % 2, at = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        u[at] += 1.2 * ((u[at - 1] + u[at + 1] + u[at - n] + u[at + n] - f[at]) / 4 - u[at]);
}

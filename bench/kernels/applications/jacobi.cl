/* launch
n = 1024
size, local = (n, n), (32, 8)
args = [zeros(n * n, "f8"), reals(n * n, t="f8"), u32(n)]
*/
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
// A Jacobi sweep in double precision that copies the border.
kernel void jacobi(global double *next, global const double *u, uint n) {
    uint x = get_global_id(0), y = get_global_id(1), at = y * n + x;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1)
        next[at] = u[at];
    else
        next[at] = 0.2 * (u[at] + u[at - 1] + u[at + 1] + u[at - n] + u[at + n]);
}

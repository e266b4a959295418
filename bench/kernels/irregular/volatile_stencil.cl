/* launch
n = 1024
size, local = (n, n), (16, 16)
args = [zeros(n * n), reals(n * n + 2 * n + 2), i32(n)]
*/
// A Laplacian over a grid that is declared volatile.
kernel void volatile_stencil(global float *out, volatile global const float *grid, int width) {
    int i = get_global_id(1) * width + get_global_id(0), at = i + width + 1;
    out[i] = grid[at - 1] + grid[at + 1] + grid[at - width] + grid[at + width] - 4 * grid[at];
}

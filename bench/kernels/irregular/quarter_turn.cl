/* launch
n = 1024
size, local = (n, n), (16, 16)
args = [zeros(n * n), reals(n * n), i32(n)]
*/
// Turns a picture by a quarter, with no tile.
kernel void quarter_turn(global float *out, global const float *in, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    out[x * n + (n - 1 - y)] = in[y * n + x];
}

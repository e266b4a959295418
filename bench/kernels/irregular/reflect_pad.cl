/* launch
n = 1024
size = (n, n)
args = [zeros(n * n), reals((n - 6) ** 2), i32(n), i32(3)]
*/
// Pads a picture by reflection, with the axes the wrong way round for memory.
kernel void reflect_pad(global float *out, global const float *in, int n, int pad) {
    int row = get_global_id(0), column = get_global_id(1), inner = n - 2 * pad;
    int y = abs(row - pad), x = abs(column - pad);
    if (y >= inner) y = 2 * inner - 2 - y;
    if (x >= inner) x = 2 * inner - 2 - x;
    out[row * n + column] = in[y * inner + x];
}

/* launch
tiles, channels = 64, 32
size = (tiles, tiles, channels)
args = [zeros(16 * tiles * tiles * channels), reals((2 * tiles) ** 2 * channels), i32(tiles)]
*/
// Transforms each padded 4x4 patch for a fast 3x3 convolution.
kernel void winograd_input(global float *out, global const float *in, int tiles) {
    int tx = get_global_id(0), ty = get_global_id(1), c = get_global_id(2), side = 2 * tiles;
    float d[4][4], t[4][4];
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) {
            int y = 2 * ty + i - 1, x = 2 * tx + j - 1;
            d[i][j] = (uint)x < side && (uint)y < side ? in[(c * side + y) * side + x] : 0;
        }
    for (int j = 0; j < 4; j++)
        t[0][j] = d[0][j] - d[2][j], t[1][j] = d[1][j] + d[2][j], t[2][j] = d[2][j] - d[1][j], t[3][j] = d[1][j] - d[3][j];
    int plane = tiles * tiles * get_global_size(2), at = (c * tiles + ty) * tiles + tx;
    for (int i = 0; i < 4; i++) {
        out[(4 * i) * plane + at] = t[i][0] - t[i][2];
        out[(4 * i + 1) * plane + at] = t[i][1] + t[i][2];
        out[(4 * i + 2) * plane + at] = t[i][2] - t[i][1];
        out[(4 * i + 3) * plane + at] = t[i][1] - t[i][3];
    }
}

/* launch
w, h = 640, 400
size, local = (w, h), (64, 1)
args = [zeros(9 * w * h), reals(9 * w * h, 0.1, 0.12), (reals(w * h) < 0.03).astype("i4"), i32(w), i32(h), f32(1.7)]
*/
// One step of a fluid on a periodic lattice: streaming, then a collision or a bounce off an obstacle.
constant int DX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, DY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant int OPPOSITE[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};

kernel void lattice_boltzmann(global float *next, global const float *cells, global const int *obstacle,
                              int width, int height, float omega) {
    int x = get_global_id(0), y = get_global_id(1), at = y * width + x, plane = width * height;
    float f[9], density = 0, ux = 0, uy = 0;
    for (int d = 0; d < 9; d++) {
        f[d] = cells[d * plane + (y - DY[d] + height) % height * width + (x - DX[d] + width) % width];
        density += f[d];
        ux += DX[d] * f[d];
        uy += DY[d] * f[d];
    }
    if (obstacle[at]) {
        for (int d = 0; d < 9; d++)
            next[d * plane + at] = f[OPPOSITE[d]];
        return;
    }
    ux /= density;
    uy /= density;
    for (int d = 0; d < 9; d++) {
        float weight = d == 0 ? 4.0f / 9 : d < 5 ? 1.0f / 9 : 1.0f / 36, along = DX[d] * ux + DY[d] * uy;
        float balance = weight * density * (1 + 3 * along + 4.5f * along * along - 1.5f * (ux * ux + uy * uy));
        next[d * plane + at] = f[d] + omega * (balance - f[d]);
    }
}

/* launch
w, h = 1024, 768
seeds = np.stack([ints(w * h, 0, w), ints(w * h, 0, h)], 1)
seeds[reals(w * h) < 0.6] = -1
size = (w, h)
args = [zeros(2 * w * h, "i2"), seeds.astype("i2").ravel(), i32(w), i32(h), i32(16)]
*/
// A pass of jump flooding for a Voronoi diagram: keeps the closest seed known to nine pixels a step apart.
kernel void jump_flood(global short2 *out, global const short2 *in, int width, int height, int jump) {
    int x = get_global_id(0), y = get_global_id(1), least = INT_MAX;
    short2 best = (short2)(-1);
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++) {
            int nx = x + i * jump, ny = y + j * jump;
            if (nx < 0 || nx >= width || ny < 0 || ny >= height) continue;
            short2 seed = in[mad24(ny, width, nx)];
            if (seed.x < 0) continue;
            int dx = seed.x - x, dy = seed.y - y, d = dx * dx + dy * dy;
            if (d < least) {
                least = d;
                best = seed;
            }
        }
    out[mad24(y, width, x)] = best;
}

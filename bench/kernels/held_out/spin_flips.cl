/* launch
n = 2048
size, local = (n // 2, n), (64, 2)
args = [Out((2 * ints(n * n // 2, 0, 2) - 1).astype("i1")), (2 * ints(n * n // 2, 0, 2) - 1).astype("i1"), reals(n * n // 2, 0, 1), i32(n), f32(0.44)]
outliers = 1e-4
*/
// A Metropolis step on one colour of a chequered lattice of spins.
kernel void spin_flips(global char *own, global const char *other, global const float *draws, int n, float beta) {
    int x = get_global_id(0), y = get_global_id(1), w = n / 2, beside = y % 2 ? (x + 1) % w : (x + w - 1) % w;
    int sum = other[(y + n - 1) % n * w + x] + other[(y + 1) % n * w + x] + other[y * w + x] + other[y * w + beside];
    char spin = own[y * w + x];
    if (draws[y * w + x] < exp(-2 * beta * sum * spin)) own[y * w + x] = -spin;
}

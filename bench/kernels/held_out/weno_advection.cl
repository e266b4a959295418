/* launch
n = 384
size, local, tolerance = (n, n), (64, 4), 1e-9
args = [zeros(n * n, "f8"), reals(n * n, 0, 1, "f8"), reals(2 * n * n, -1, 1, "f8"), i32(n), f64(0.2)]
*/
// Moves a level set through a periodic flow, with fifth-order upwind WENO derivatives in double precision.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
double squared(double x) { return x * x; }
double weno(double a, double b, double c, double d, double e) {
    double s0 = 13.0 / 12 * squared(a - 2 * b + c) + 0.25 * squared(a - 4 * b + 3 * c);
    double s1 = 13.0 / 12 * squared(b - 2 * c + d) + 0.25 * squared(b - d);
    double s2 = 13.0 / 12 * squared(c - 2 * d + e) + 0.25 * squared(3 * c - 4 * d + e);
    double w0 = 0.1 / squared(s0 + 1e-6), w1 = 0.6 / squared(s1 + 1e-6), w2 = 0.3 / squared(s2 + 1e-6);
    return (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c - b + 2 * d) + w2 * (2 * c + 5 * d - e)) / (6 * (w0 + w1 + w2));
}
double upwind(const double *p, double speed) {
    if (speed > 0) return weno(p[1] - p[0], p[2] - p[1], p[3] - p[2], p[4] - p[3], p[5] - p[4]);
    return weno(p[6] - p[5], p[5] - p[4], p[4] - p[3], p[3] - p[2], p[2] - p[1]);
}
kernel void weno_advection(global double *next, global const double *phi, global const double2 *velocity, int n,
                           double dt) {
    int x = get_global_id(0), y = get_global_id(1);
    double row[7], column[7];
    for (int k = 0; k < 7; k++) {
        row[k] = phi[y * n + (x + k - 3 + n) % n];
        column[k] = phi[(y + k - 3 + n) % n * n + x];
    }
    double2 v = velocity[y * n + x];
    next[y * n + x] = row[3] - dt * (v.x * upwind(row, v.x) + v.y * upwind(column, v.y));
}

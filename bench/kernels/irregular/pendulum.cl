/* launch
n = 1 << 14
size = (n,)
args = [zeros(n, "f8"), reals(n, 0, 1, "f8"), i32(100)]
tolerance = 1e-6
*/
// A pendulum under the classical Runge-Kutta method, in double precision.
kernel void pendulum(global double *out, global const double *start, int steps) {
    double angle = start[get_global_id(0)], speed = 0, h = 0.01;
    for (int i = 0; i < steps; i++) {
        double a1 = speed, b1 = -sin(angle);
        double a2 = speed + h / 2 * b1, b2 = -sin(angle + h / 2 * a1);
        double a3 = speed + h / 2 * b2, b3 = -sin(angle + h / 2 * a2);
        double a4 = speed + h * b3, b4 = -sin(angle + h * a3);
        angle += h / 6 * (a1 + 2 * a2 + 2 * a3 + a4);
        speed += h / 6 * (b1 + 2 * b2 + 2 * b3 + b4);
    }
    out[get_global_id(0)] = angle;
}

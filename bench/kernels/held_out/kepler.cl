/* launch
n = 1 << 17
size, tolerance, outliers = (n,), 1e-3, 0.001
args = [zeros(n), reals(n, 0, 6), reals(n, 0, 0.9)]
*/
// Solves Kepler's equation by Newton's method.
kernel void kepler(global float *anomaly, global const float *mean, global const float *eccentricity) {
    int i = get_global_id(0);
    float e = eccentricity[i], x = M_PI_F;
    for (int round = 0; round < 30; round++) {
        float step = (x - e * sin(x) - mean[i]) / (1 - e * cos(x));
        x -= step;
        if (fabs(step) < 1e-5f) break;
    }
    anomaly[i] = x;
}

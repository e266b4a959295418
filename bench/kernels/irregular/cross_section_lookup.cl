/* launch
n, nuclides, points = 8192, 34, 2048
grid = reals((nuclides, points, 6), 0, 1, "f8")
grid[:, :, 0] = np.sort(grid[:, :, 0], axis=1)
grid[:, 0, 0], grid[:, -1, 0] = 0, 1
size = (n,)
args = [zeros(5 * n, "f8"), grid.ravel(), reals(n, 0.001, 0.999, "f8"), ints(n, 0, 6), np.array([32, 5, 4, 4, 21, 9], "i4"), ints(6 * 32, 0, nuclides), reals(6 * 32, 0, 1, "f8"), i32(points)]
*/
// Macroscopic neutron cross sections, summed over the nuclides of a material.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef struct { double energy, xs[5]; } GridPoint;
kernel void cross_section_lookup(global double *macro, global const GridPoint *grid, global const double *energy, global const int *material,
                                 constant int *count, global const int *nuclide, global const double *concentration, int points) {
    int id = get_global_id(0), mat = material[id];
    double e = energy[id], total[5] = {0};
    for (int j = 0; j < count[mat]; j++) {
        global const GridPoint *g = grid + nuclide[mat * 32 + j] * points;
        int lo = 0, hi = points - 1;
        while (hi - lo > 1) {
            int mid = lo + (hi - lo) / 2;
            if (g[mid].energy > e) hi = mid;
            else lo = mid;
        }
        GridPoint a = g[lo], b = g[hi];
        double f = (b.energy - e) / (b.energy - a.energy);
        for (int k = 0; k < 5; k++) total[k] += concentration[mat * 32 + j] * (b.xs[k] - f * (b.xs[k] - a.xs[k]));
    }
    for (int k = 0; k < 5; k++) macro[id * 5 + k] = total[k];
}

/* launch
n = 96
size, local = (n, n, n), (32, 4, 1)
args = [Out(reals(n ** 3, 0, 1, "f8"))] + [reals(n ** 3, 0, 1, "f8") for _ in range(3)] + [i32(n)]
*/
// One component of an electric field, in double precision.
#define AT(x, y, z) (((z) * n + (y)) * n + (x))
kernel void field_update(global double *ez, global const double *hx, global const double *hy, global const double *permittivity, int n) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    double west = x > 0 ? hy[AT(x - 1, y, z)] : 0, south = y > 0 ? hx[AT(x, y - 1, z)] : 0;
    ez[AT(x, y, z)] += 0.5 / (1 + permittivity[AT(x, y, z)]) * (hy[AT(x, y, z)] - west - hx[AT(x, y, z)] + south);
}

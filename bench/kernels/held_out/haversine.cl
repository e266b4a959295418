/* launch
n = 1 << 17
size = (n,)
args = [zeros(n, "f8"), reals(2 * n, -1.5, 1.5, "f8"), f64(0.7), f64(0.2)]
*/
// Great-circle distances in double precision.
kernel void haversine(global double *out, global const double2 *places, double lat, double lon) {
    double2 p = places[get_global_id(0)];
    double a = pow(sin((p.x - lat) / 2), 2) + cos(lat) * cos(p.x) * pow(sin((p.y - lon) / 2), 2);
    out[get_global_id(0)] = 12742 * atan2(sqrt(a), sqrt(1 - a));
}

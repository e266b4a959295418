/* launch
n = 1 << 17
size = (n,)
args = [zeros(n, "f8"), reals(n, 1e9, 1e15, "f8")]
*/
// Every argument needs the long reduction.
kernel void huge_angles(global double *out, global const double *angles) {
    out[get_global_id(0)] = sin(angles[get_global_id(0)]);
}

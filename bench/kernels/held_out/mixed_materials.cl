/* launch
n = 1 << 20
size = (n,)
args = [zeros(n), reals(n, 0.1, 4), ints(n, 0, 4)]
tolerance = 1e-3
*/
// Each work-item takes one of four costly arms.
kernel void mixed_materials(global float *out, global const float *in, global const int *kind) {
    float x = in[get_global_id(0)];
    switch (kind[get_global_id(0)]) {
        case 0: x = pow(x, 2.2f); break;
        case 1: x = tanh(x); break;
        case 2: x = log1p(x); break;
        default: x = atan(x);
    }
    out[get_global_id(0)] = x;
}

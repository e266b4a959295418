/* launch
n = 1 << 21
size, local, options, outliers = (n,), (256,), "-cl-std=CL3.0", 1e-4
args = [zeros(n, "i1"), zeros(n // 32), zeros(n // 32), reals(n, -2, 2)]
*/
// Turns each block of 32 activations into bytes, with a scale and a sum.
__attribute__((intel_reqd_sub_group_size(32)))
kernel void block_quantize(global char *bytes, global float *scales, global float *sums,
                           global const float *in) {
    int i = get_global_id(0);
    float x = in[i];
    float scale = sub_group_reduce_max(fabs(x)) / 127, sum = sub_group_reduce_add(x);
    bytes[i] = (char)rint(x / scale);
    if (get_sub_group_local_id() == 0)
        scales[i / 32] = scale, sums[i / 32] = sum;
}

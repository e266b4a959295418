/* launch
rows, columns = 8192, 512
size, local, options, tolerance = (rows * 16,), (64,), "-cl-std=CL3.0", 1e-3
args = [zeros(rows), ints(rows * columns, -128, 128, "i1"), reals(rows), reals(columns), i32(columns)]
*/
// Quantized weights times a vector, the inner step of a language model.
__attribute__((intel_reqd_sub_group_size(16)))
kernel void gemv_row_per_sub_group(global float *out, global const char *weights,
                                   global const float *scales, global const float *x, int columns) {
    int row = get_group_id(0) * get_num_sub_groups() + get_sub_group_id();
    float sum = 0;
    for (int c = get_sub_group_local_id(); c < columns; c += get_sub_group_size())
        sum += weights[row * columns + c] * x[c];
    sum = sub_group_reduce_add(sum);
    if (get_sub_group_local_id() == 0)
        out[row] = sum * scales[row];
}

/* launch
rows, columns = 2048, 768
size, local, options, tolerance = (rows * 256,), (256,), "-cl-std=CL3.0", 1e-3
args = [zeros(rows * columns), reals(rows * columns, -2, 2), reals(columns), i32(columns)]
*/
// A work-group a row.
kernel void group_layer_norm(global float *out, global const float *in, global const float *gain,
                             int columns) {
    in += get_group_id(0) * columns, out += get_group_id(0) * columns;
    int first = get_local_id(0), step = get_local_size(0);
    float sum = 0, squares = 0;
    for (int c = first; c < columns; c += step)
        sum += in[c];
    float mean = work_group_reduce_add(sum) / columns;
    for (int c = first; c < columns; c += step)
        squares += (in[c] - mean) * (in[c] - mean);
    float scale = rsqrt(work_group_reduce_add(squares) / columns + 1e-5f);
    for (int c = first; c < columns; c += step)
        out[c] = (in[c] - mean) * scale * gain[c];
}

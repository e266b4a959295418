/* launch
rows, columns = 2048, 768
size, tolerance = (rows,), 1e-3
args = [zeros(rows * columns), reals(rows * columns, -2, 2), reals(columns), i32(columns)]
*/
// One work-item a row.
kernel void layer_norm(global float *out, global const float *in, global const float *gain, int columns) {
    in += get_global_id(0) * columns, out += get_global_id(0) * columns;
    float mean = 0, variance = 0;
    for (int c = 0; c < columns; c++)
        mean += in[c];
    mean /= columns;
    for (int c = 0; c < columns; c++)
        variance += (in[c] - mean) * (in[c] - mean);
    float scale = rsqrt(variance / columns + 1e-5f);
    for (int c = 0; c < columns; c++)
        out[c] = (in[c] - mean) * scale * gain[c];
}

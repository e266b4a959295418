/* launch
rows, columns = 4096, 250
size = (rows,)
args = [zeros(rows * columns), reals(rows * columns, -4, 4), i32(columns)]
*/
// A softmax of each row by one work-item, which rescales its sum as the maximum grows.
kernel void running_softmax(global float *out, global const float *in, int columns) {
    size_t first = get_global_id(0) * columns;
    float most = -INFINITY, sum = 0;
    for (int i = 0; i < columns; i++) {
        float x = in[first + i];
        if (x > most) sum = sum * exp(most - x) + 1, most = x;
        else sum += exp(x - most);
    }
    for (int i = 0; i < columns; i++) out[first + i] = exp(in[first + i] - most) / sum;
}

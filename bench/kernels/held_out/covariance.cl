/* launch
columns, rows = 250, 400
size, local, tolerance = (256,), (32,), 1e-3
args = [zeros(columns * columns), reals(rows * columns, -1, 1), i32(columns), i32(rows)]
*/
// A covariance matrix of centred data: each work-item fills a row of one triangle and its mirror.
kernel void covariance(global float *result, global const float *data, int columns, int rows) {
    int a = get_global_id(0);
    if (a >= columns)
        return;
    for (int b = a; b < columns; b++) {
        float sum = 0;
        for (int row = 0; row < rows; row++)
            sum += data[row * columns + a] * data[row * columns + b];
        result[a * columns + b] = result[b * columns + a] = sum / (rows - 1);
    }
}

/* launch
rows, columns = 1000, 900
size, local = (rows * columns + 96,), (256,)
args = [zeros(rows * columns), reals(rows * columns, 1, 2)] + [np.clip(np.arange(k) + d, 0, k - 1).astype("i4") for k in (rows, columns) for d in (-1, 1)] + [i32(rows), np.int64(rows * columns), f32(0.3)]
*/
// A coefficient of anisotropic diffusion, with the neighbours' indices in tables.
kernel void speckle(global float *out, global const float *image, global const int *north, global const int *south,
                    global const int *west, global const int *east, int rows, long count, float q0) {
    int i = get_group_id(0) * 256 + get_local_id(0), row = i % rows, column = i / rows;
    if (i >= count) return;
    float here = image[i], n = image[north[row] + rows * column] - here, s = image[south[row] + rows * column] - here;
    float w = image[row + rows * west[column]] - here, e = image[row + rows * east[column]] - here;
    float g = (n * n + s * s + w * w + e * e) / (here * here), l = (n + s + w + e) / here;
    float q = (0.5 * g - l * l / 16.0) / ((1 + 0.25 * l) * (1 + 0.25 * l)), c = 1.0 / (1.0 + (q - q0) / (q0 * (1 + q0)));
    out[i] = c < 0 ? 0 : c > 1 ? 1 : c;
}

/* launch
w, h = 1000, 1000
size, local = (1024 * 977,), (256,)
args = [zeros(w * h), reals(w * h, 1, 2), i32(h), i32(w), f32(0.2)]
*/
// The diffusion coefficient of speckle-reducing anisotropic diffusion.
kernel void diffusion(global float *c, global const float *image, int rows, int columns, float q0) {
    int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    if (i >= rows * columns)
        return;
    int row = i / columns, column = i % columns;
    float here = image[i];
    float north = image[max(row - 1, 0) * columns + column] - here;
    float south = image[min(row + 1, rows - 1) * columns + column] - here;
    float west = image[row * columns + max(column - 1, 0)] - here;
    float east = image[row * columns + min(column + 1, columns - 1)] - here;
    float gradient = (north * north + south * south + west * west + east * east) / (here * here);
    float laplacian = (north + south + west + east) / here, scale = 1 + 0.25f * laplacian;
    float q = (0.5f * gradient - 0.0625f * laplacian * laplacian) / (scale * scale);
    c[i] = clamp(1 / (1 + (q - q0) / (q0 * (1 + q0))), 0.0f, 1.0f);
}

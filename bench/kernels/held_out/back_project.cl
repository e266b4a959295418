/* launch
n, angles = 256, 90
size, local, tolerance, outliers = (n, n), (16, 16), 1e-3, 0.001
args = [zeros(n * n), reals(angles * 512), i32(angles)]
*/
// Back-projection, as in tomography.
kernel void back_project(global float *image, global const float *sinogram, int angles) {
    float x = get_global_id(0) - 128.0f, y = get_global_id(1) - 128.0f, sum = 0;
    for (int a = 0; a < angles; a++) {
        float t = x * cospi((float)a / angles) + y * sinpi((float)a / angles) + 256;
        int bin = t;
        sum += mix(sinogram[a * 512 + bin], sinogram[a * 512 + bin + 1], t - bin);
    }
    image[get_global_id(1) * 256 + get_global_id(0)] = sum;
}

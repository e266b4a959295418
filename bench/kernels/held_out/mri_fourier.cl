/* launch
voxels, samples = 8192, 256
size, local, tolerance = (voxels,), (256,), 1e-3
args = [zeros(voxels), zeros(voxels)] + [reals(voxels, -0.5, 0.5) for _ in range(3)]
args += [reals(5 * samples, -8, 8), i32(samples)]
*/
// The adjoint Fourier sum of MRI reconstruction, from scattered samples in constant memory.
typedef struct {
    float kx, ky, kz, re, im;
} Sample;
kernel void mri_fourier(global float *out_re, global float *out_im, global const float *xs, global const float *ys,
                        global const float *zs, constant Sample *samples, int count) {
    int i = get_global_id(0);
    float x = xs[i], y = ys[i], z = zs[i], re = 0, im = 0;
    for (int k = 0; k < count; k++) {
        float angle = 2 * M_PI_F * (samples[k].kx * x + samples[k].ky * y + samples[k].kz * z);
        float c = cos(angle), s = sin(angle);
        re += samples[k].re * c - samples[k].im * s;
        im += samples[k].im * c + samples[k].re * s;
    }
    out_re[i] = re;
    out_im[i] = im;
}

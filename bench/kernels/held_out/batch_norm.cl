/* launch
n, channels = 56 * 56, 64
size = (n, channels, 4)
args = [zeros(n * channels * 4), reals(n * channels * 4), reals(channels), reals(channels, 0.5, 2), reals(channels)]
*/
// Batch normalization and a leaky rectifier.
kernel void batch_norm(global float *out, global const float *in, global const float *mean, global const float *variance, global const float *shift) {
    size_t channel = get_global_id(1);
    size_t at = (get_global_id(2) * get_global_size(1) + channel) * get_global_size(0) + get_global_id(0);
    float value = (in[at] - mean[channel]) / sqrt(variance[channel] + 1e-5f) + shift[channel];
    out[at] = value > 0 ? value : 0.1f * value;
}

/* launch
rows, columns = 8192, 256
size, local, options = (rows * 32,), (128,), "-cl-std=CL3.0"
args = [zeros(rows * columns), reals(rows * columns, -4, 4), i32(columns)]
*/
// A warp a row, with the reductions written as butterflies of shuffles, as CUDA code has them.
__attribute__((intel_reqd_sub_group_size(32)))
kernel void butterfly_softmax(global float *out, global const float *in, int columns) {
    int row = get_group_id(0) * get_num_sub_groups() + get_sub_group_id();
    int lane = get_sub_group_local_id();
    in += row * columns, out += row * columns;
    float largest = -INFINITY, sum = 0;
    for (int c = lane; c < columns; c += 32)
        largest = fmax(largest, in[c]);
    for (int mask = 16; mask > 0; mask >>= 1)
        largest = fmax(largest, sub_group_shuffle_xor(largest, mask));
    for (int c = lane; c < columns; c += 32)
        sum += out[c] = exp(in[c] - largest);
    for (int mask = 16; mask > 0; mask >>= 1)
        sum += sub_group_shuffle_xor(sum, mask);
    for (int c = lane; c < columns; c += 32)
        out[c] /= sum;
}

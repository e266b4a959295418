/* launch
inputs = 1 << 16
size, local = (16, inputs), (16, 16)
args = [zeros(inputs), reals(inputs + 1), reals((inputs + 1) * 17), Local(64), Local(1024), i32(16)]
*/
// The partial sums of a neural network's hidden layer.
kernel void layer_forward(global float *partial, global const float *input, global const float *weights,
                          local float *node, local float *product, int hidden) {
    int block = get_group_id(1), x = get_local_id(0), y = get_local_id(1);
    if (x == 0) node[y] = input[16 * block + y + 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    product[y * 16 + x] = weights[(hidden + 1) * (16 * block + y + 1) + x + 1] * node[y];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 2; step <= 16; step *= 2) {
        if (y % step == 0) product[y * 16 + x] += product[(y + step / 2) * 16 + x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (x == 0) partial[block * hidden + y] = product[y];
}

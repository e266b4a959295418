/* launch
rows, blocks = 2048, 64
size, local, tolerance = (32 * rows,), (32,), 1e-3
args = [zeros(rows), ints(rows * blocks * 16, 0, 256, "u1"), reals(rows * blocks), reals(blocks * 32), i32(blocks)]
*/
// A matrix of 4-bit weights times a vector, one group a row.
kernel void quantized_product(global float *y, global const uchar *weights, global const float *scale,
                              global const float *x, int blocks) {
    local float sums[32];
    int lane = get_local_id(0), row = get_group_id(0);
    float sum = 0;
    for (int i = lane; i < blocks * 16; i += 32) {
        uchar pair = weights[row * blocks * 16 + i];
        sum += scale[row * blocks + i / 16] * (((pair & 15) - 8) * x[2 * i] + ((pair >> 4) - 8) * x[2 * i + 1]);
    }
    sums[lane] = sum;
    for (int s = 16; s > 0; s >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < s)
            sums[lane] += sums[lane + s];
    }
    if (lane == 0)
        y[row] = sums[0];
}

/* launch
rows, columns = 1024, 2048
size, local = (rows * 32,), (32,)
args = [zeros(rows), ints(rows * columns // 2, 0, 256, "u1"), reals(rows * columns // 32), reals(columns, -1, 1), i32(columns)]
tolerance = 2e-3
*/
// A matrix of 4-bit weights in blocks of 32 times a vector, with a group for each row.
kernel void nibble_product(global float *out, global const uchar *weights, global const float *scales, global const float *x, int columns) {
    local float partial[32];
    int row = get_group_id(0), lid = get_local_id(0), blocks = columns / 32;
    float sum = 0;
    for (int b = lid; b < blocks; b += 32) {
        global const uchar *q = weights + (row * blocks + b) * 16;
        float s = 0;
        for (int j = 0; j < 16; j++) s += ((q[j] & 15) - 8) * x[b * 32 + j] + ((q[j] >> 4) - 8) * x[b * 32 + 16 + j];
        sum += s * scales[row * blocks + b];
    }
    partial[lid] = sum;
    for (int s = 16; s > 0; s >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < s) partial[lid] += partial[lid + s];
    }
    if (lid == 0) out[row] = partial[0];
}

/* launch
rows, columns = 2048, 2048
size, local = (rows * 32,), (32,)
blocks = rows * columns // 32
args = [zeros(rows), ints(blocks * 32, -128, 128, "i1"), reals(blocks).astype("f2"), reals(columns), i32(columns)]
tolerance = 1e-3
*/
// A group takes one row of a matrix that is stored as blocks of bytes with a scale in half precision.
kernel void block_matvec(global float *out, global const char *values, global const half *scales, global const float *x, int columns) {
    local float partial[32];
    int row = get_group_id(0), lane = get_local_id(0);
    float sum = 0;
    for (int column = 2 * lane; column < columns; column += 64) {
        int at = row * columns + column;
        float scale = vload_half(at / 32, scales);
        sum += scale * values[at] * x[column] + scale * values[at + 1] * x[column + 1];
    }
    partial[lane] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 16; s > 0; s >>= 1) {
        if (lane < s) partial[lane] += partial[lane + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lane == 0) out[row] = partial[0];
}

/* launch
n = 1 << 20
size, local = (n // 2,), (128,)
args = [zeros(n), reals(n), Local(4 * 256)]
*/
// All levels of the Haar transform of 256 values.
kernel void haar(global float *out, global const float *in, local float *values) {
    int i = get_local_id(0), base = get_group_id(0) * 256;
    values[2 * i] = in[base + 2 * i];
    values[2 * i + 1] = in[base + 2 * i + 1];
    for (int count = 128; count > 0; count /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        float a = 0, b = 0;
        if (i < count) a = values[2 * i], b = values[2 * i + 1];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < count) {
            values[i] = (a + b) * M_SQRT1_2_F;
            out[base + count + i] = (a - b) * M_SQRT1_2_F;
        }
    }
    if (i == 0) out[base] = values[0];
}

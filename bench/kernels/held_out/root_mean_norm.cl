/* launch
rows, columns = 512, 4096
size, local = (64, rows), (64, 1)
args = [zeros(rows * columns), reals(rows * columns), reals(columns), i32(columns // 4), Local(256)]
*/
// Scales each row by its root mean square, four elements at a time.
kernel void root_mean_norm(global float4 *out, global const float4 *in, global const float4 *gain, int quads, local float *sums) {
    int id = get_local_id(0), row = get_group_id(1) * quads;
    float4 squares = 0;
    for (int i = id; i < quads; i += get_local_size(0)) squares += in[row + i] * in[row + i];
    sums[id] = squares.x + squares.y + squares.z + squares.w;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id == 0) {
        for (int i = 1; i < get_local_size(0); i++) sums[0] += sums[i];
        sums[0] = rsqrt(sums[0] / (4 * quads) + 1e-5f);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = id; i < quads; i += get_local_size(0)) out[row + i] = in[row + i] * sums[0] * gain[i];
}

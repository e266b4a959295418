/* launch
w, h = 1536, 1024
size, local = (w // 8, h), (16, 4)
args = [zeros(w * h), reals(w * h), reals(17), i32(w)]
*/
// A filter along rows, with eight results and a halo for each work-item.
kernel void row_filter(global float *out, global const float *in, constant float *taps, int width) {
    local float row[4][160];
    const int x = get_local_id(0), y = get_local_id(1), first = (get_group_id(0) * 8 - 1) * 16 + x;
    in += get_global_id(1) * width + first, out += get_global_id(1) * width + first;
    for (int i = 1; i < 9; i++) row[y][x + 16 * i] = in[16 * i];
    row[y][x] = first >= 0 ? in[0] : 0;
    row[y][x + 144] = first + 144 < width ? in[144] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 1; i < 9; i++) {
        float sum = 0;
        for (int j = -8; j <= 8; j++) sum += taps[8 - j] * row[y][x + 16 * i + j];
        out[16 * i] = sum;
    }
}

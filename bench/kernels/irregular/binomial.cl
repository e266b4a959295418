/* launch
trees, steps = 256, 254
size, local = (trees * 255,), (255,)
args = [zeros(trees), reals(trees, 20, 40), i32(steps), Local(4 * 256), Local(4 * 256)]
tolerance = 1e-3
*/
// A binomial tree for each option, with a group's size that is no power of two.
kernel void binomial(global float *out, global const float *price, int steps, local float *a, local float *b) {
    int i = get_local_id(0);
    float spread = 0.3f * sqrt(1.0f / steps), up = 0.501f, down = 0.498f;
    a[i] = fmax(price[get_group_id(0)] * exp(spread * (2.0f * i - steps)) - 30, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = steps; j > 0; j -= 2) {
        if (i < j) b[i] = up * a[i + 1] + down * a[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < j - 1) a[i] = up * b[i + 1] + down * b[i];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i == 0) out[get_group_id(0)] = a[0];
}

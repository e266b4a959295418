/* launch
pixels, channels = 56 * 56, 128
size = (pixels // 4, channels // 4)
args = [zeros(pixels * channels), reals(pixels * channels), reals(channels * channels), i32(pixels), i32(channels // 4)]
*/
// A 1x1 convolution over slices of four channels, four pixels for each work-item.
kernel void pointwise(global float4 *out, global const float4 *in, global const float16 *weights, int pixels, int slices) {
    int x = 4 * get_global_id(0), slice = get_global_id(1);
    float4 sum[4] = {0, 0, 0, 0};
    for (int s = 0; s < slices; s++) {
        float16 w = weights[slice * slices + s];
        for (int p = 0; p < 4; p++) {
            float4 v = in[s * pixels + x + p];
            sum[p] += (float4)(dot(v, w.s0123), dot(v, w.s4567), dot(v, w.s89ab), dot(v, w.scdef));
        }
    }
    for (int p = 0; p < 4; p++) out[slice * pixels + x + p] = clamp(sum[p], 0.0f, 60.0f);
}

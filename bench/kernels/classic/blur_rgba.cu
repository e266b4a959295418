__device__ unsigned char to_byte(float value) { return min(__float2uint_rn(value), 255u); }

extern "C" __global__ void blur_rgba(uchar4 *out, const uchar4 *in, const float *weights, int width, int height,
                                     int radius) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, tap = 0;
    if (x >= width || y >= height)
        return;
    float4 sum = make_float4(0, 0, 0, 0);
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
            uchar4 pixel = in[min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)];
            float weight = weights[tap++];
            sum.x += weight * pixel.x, sum.y += weight * pixel.y;
            sum.z += weight * pixel.z, sum.w += weight * pixel.w;
        }
    out[y * width + x] = make_uchar4(to_byte(sum.x), to_byte(sum.y), to_byte(sum.z), to_byte(sum.w));
}

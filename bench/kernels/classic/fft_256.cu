extern "C" __global__ void fft_256(float2 *spectrum, const float2 *signal) {
    __shared__ float2 stage[256];
    int lane = threadIdx.x, base = blockIdx.x * 256;
    float2 even = signal[base + lane], odd = signal[base + lane + 128];
    for (int span = 1; span < 256; span *= 2) {
        int k = lane & (span - 1), at = 2 * lane - k;
        float sine, cosine;
        sincosf(-3.14159265f * k / span, &sine, &cosine);
        float2 turned = make_float2(odd.x * cosine - odd.y * sine, odd.x * sine + odd.y * cosine);
        stage[at] = make_float2(even.x + turned.x, even.y + turned.y);
        stage[at + span] = make_float2(even.x - turned.x, even.y - turned.y);
        __syncthreads();
        even = stage[lane], odd = stage[lane + 128];
        __syncthreads();
    }
    spectrum[base + lane] = even;
    spectrum[base + lane + 128] = odd;
}

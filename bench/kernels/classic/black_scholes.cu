__device__ float normal_cdf(float d) {
    float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
    float poly = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * expf(-0.5f * d * d) * poly;
    return d > 0 ? 1.0f - tail : tail;
}

extern "C" __global__ void black_scholes(float *call, float *put, const float *spot, const float *strike,
                                         const float *years, float rate, float sigma, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    float s = spot[i], k = strike[i], t = years[i];
    float d1 = (logf(s / k) + (rate + 0.5f * sigma * sigma) * t) / (sigma * sqrtf(t));
    float d2 = d1 - sigma * sqrtf(t);
    float discounted = k * expf(-rate * t);
    call[i] = s * normal_cdf(d1) - discounted * normal_cdf(d2);
    put[i] = discounted * normal_cdf(-d2) - s * normal_cdf(-d1);
}

__device__ double next_uniform(unsigned long long &state) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return ((state >> 11) + 0.5) * 0x1p-53;
}

extern "C" __global__ void monte_carlo(double *payoff, int steps, double dt, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    unsigned long long state = i * 0x9E3779B97F4A7C15ULL + 1;
    double price = 100, total = 0;
    for (int s = 0; s < steps; s++) {
        double u = next_uniform(state), v = next_uniform(state);
        price *= exp(0.01 * dt + 0.2 * sqrt(-2 * dt * log(u)) * cos(2 * 3.141592653589793 * v));
        total += price;
    }
    payoff[i] = fmax(total / steps - 90, 0.0);
}

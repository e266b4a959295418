extern "C" __global__ void kmeans_assign(int *label, const float *point, const float *centre, int dims, int k,
                                         int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, nearest = 0;
    if (i >= count)
        return;
    float best = 3.4e38f;
    for (int c = 0; c < k; c++) {
        float distance2 = 0;
        for (int d = 0; d < dims; d++) {
            float gap = point[i * dims + d] - centre[c * dims + d];
            distance2 += gap * gap;
        }
        if (distance2 < best) {
            best = distance2;
            nearest = c;
        }
    }
    label[i] = nearest;
}

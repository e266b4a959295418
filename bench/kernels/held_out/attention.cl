/* launch
heads, length = 8, 256
n = heads * length * 32
size, local, tolerance = (length, heads), (64, 1), 1e-3
args = [zeros(n), reals(n, -1, 1), reals(n, -1, 1), reals(n, -1, 1), i32(length)]
*/
// Causal attention with a running softmax, one query a work-item.
#define DEPTH 32
kernel void attention(global float *result, global const float *queries, global const float *keys,
                      global const float *values, int length) {
    int position = get_global_id(0), head = get_global_id(1) * length * DEPTH;
    float query[DEPTH], sum[DEPTH], peak = -INFINITY, total = 0;
    for (int d = 0; d < DEPTH; d++) {
        query[d] = queries[head + position * DEPTH + d] * rsqrt((float)DEPTH);
        sum[d] = 0;
    }
    for (int other = 0; other <= position; other++) {
        float score = 0;
        for (int d = 0; d < DEPTH; d++)
            score += query[d] * keys[head + other * DEPTH + d];
        float raised = fmax(peak, score), fade = exp(peak - raised), weight = exp(score - raised);
        for (int d = 0; d < DEPTH; d++)
            sum[d] = sum[d] * fade + weight * values[head + other * DEPTH + d];
        total = total * fade + weight;
        peak = raised;
    }
    for (int d = 0; d < DEPTH; d++)
        result[head + position * DEPTH + d] = sum[d] / total;
}

/* launch
n, m = 2048, 512
size = (n,)
args = [zeros(n * 10), reals(n * m), i32(m), i32(10)]
*/
// Keeps the largest scores of each row by insertion.
kernel void top_k(global float *out, global const float *scores, int length, int k) {
    int row = get_global_id(0);
    float best[16];
    for (int i = 0; i < k; i++) best[i] = -1;
    for (int j = 0; j < length; j++) {
        float score = scores[row * length + j];
        if (score <= best[k - 1]) continue;
        int i = k - 1;
        for (; i > 0 && best[i - 1] < score; i--) best[i] = best[i - 1];
        best[i] = score;
    }
    for (int i = 0; i < k; i++) out[row * k + i] = best[i];
}

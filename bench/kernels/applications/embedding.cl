/* launch
n, d = 4096, 96
size = (n,)
args = [zeros(n * d), reals(20000 * d), ints(n * 6, 0, 20000), i32(d), i32(6)]
*/
// Sums a bag of embeddings, with one work-item for each bag.
kernel void embedding(global float *out, global const float *table, global const int *words, int d, int bag) {
    int i = get_global_id(0);
    for (int k = 0; k < d; k++) out[i * d + k] = 0;
    for (int w = 0; w < bag; w++) {
        global const float *row = table + words[i * bag + w] * d;
        for (int k = 0; k < d; k++) out[i * d + k] += row[k];
    }
}

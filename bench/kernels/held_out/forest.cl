/* launch
n, trees = 1 << 13, 32
size = (n,)
args = [zeros(n), reals(n * 20), ints(trees * 1024, 0, 20), reals(trees * 1024), i32(trees)]
*/
// Inference with a forest of complete decision trees.
kernel void forest(global float *out, global const float *samples, global const int *feature, global const float *threshold, int trees) {
    global const float *sample = samples + get_global_id(0) * 20;
    float sum = 0;
    for (int t = 0; t < trees; t++) {
        int node = 1;
        while (node < 512) node = 2 * node + (sample[feature[t * 1024 + node]] > threshold[t * 1024 + node]);
        sum += threshold[t * 1024 + node];
    }
    out[get_global_id(0)] = sum;
}

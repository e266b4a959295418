/* launch
n, c = 1 << 14, 10
size = (n,)
args = [zeros(n * c), reals(n * c), ints(n, 0, c), i32(c)]
*/
// The gradient of a cross-entropy, with one short row for each work-item.
kernel void cross_entropy(global float *gradient, global const float *logits, global const int *label, int classes) {
    int i = get_global_id(0);
    global const float *row = logits + i * classes;
    float most = -INFINITY, sum = 0;
    for (int c = 0; c < classes; c++) most = fmax(most, row[c]);
    for (int c = 0; c < classes; c++) sum += exp(row[c] - most);
    for (int c = 0; c < classes; c++) gradient[i * classes + c] = exp(row[c] - most) / sum - (c == label[i]);
}

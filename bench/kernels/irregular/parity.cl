/* launch
n = 1 << 20
size = (n,)
args = [zeros(n), reals(n), reals(n)]
*/
// Even and odd work-items do different things.
kernel void parity(global float *out, global const float *a, global const float *b) {
    int i = get_global_id(0);
    if (i % 2 == 0) out[i] = a[i] * b[i] - a[i + 1] * b[i + 1];
    else out[i] = a[i - 1] * b[i] + a[i] * b[i - 1];
}

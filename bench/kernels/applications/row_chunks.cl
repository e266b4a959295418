/* launch
n = 1 << 22
size = (64,)
args = [zeros(n), reals(n), reals(n), i32(n // 64)]
*/
// Each of a few work-items takes one long run of elements, as code written for CPUs does.
kernel void row_chunks(global float *out, global const float *a, global const float *b, int chunk) {
    int first = get_global_id(0) * chunk;
    for (int i = first; i < first + chunk; i++) out[i] = a[i] * b[i] + 0.5f * a[i];
}

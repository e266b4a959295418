/* launch
n = 1 << 13
size = (n,)
args = [zeros(n * 256, "u1"), zeros(n, "i4"), ints(n * 128, 0, 3, "u1"), i32(128)]
*/
// Run-length coding of each record.
kernel void run_lengths(global uchar *out, global int *sizes, global const uchar *in, int length) {
    int id = get_global_id(0), size = 0;
    in += id * length;
    out += id * 2 * length;
    for (int i = 0; i < length;) {
        int run = 1;
        while (i + run < length && in[i + run] == in[i]) run++;
        out[size++] = run;
        out[size++] = in[i];
        i += run;
    }
    sizes[id] = size;
}

/* launch
n = 512
size, local = (n, n), (16, 16)
args = [zeros(n * n, "i1"), ints(n * n, -128, 128, "i1"), ints(n * n, -128, 128, "i1"), i32(n // 4), i32(12)]
*/
// A product of matrices of bytes, four terms at a time, scaled back to bytes.
kernel void byte_product(global char *c, global const char4 *a, global const char4 *b, int quads, int shift) {
    int x = get_global_id(0), y = get_global_id(1), sum = 0;
    for (int k = 0; k < quads; k++) {
        int4 p = convert_int4(a[y * quads + k]) * convert_int4(b[x * quads + k]);
        sum += p.x + p.y + p.z + p.w;
    }
    c[y * get_global_size(0) + x] = convert_char_sat(sum >> shift);
}

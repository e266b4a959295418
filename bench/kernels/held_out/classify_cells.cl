/* launch
n = 128
size, local = (n, n, n // 2), (4, 4, 4)
args = [zeros(n * n * n // 2, "u1"), reals(n * n * n), i32(n), f32(0.5)]
*/
// Classifies the cells of a volume, in small cubic groups.
kernel void classify_cells(global uchar *cases, global const float *field, int n, float level) {
    int4 p = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
    int code = 0;
    for (int c = 0; c < 8; c++) {
        int4 q = min(p + (int4)(c & 1, c >> 1 & 1, c >> 2, 0), n - 1);
        code |= (field[(q.z * n + q.y) * n + q.x] < level) << c;
    }
    cases[(p.z * n + p.y) * n + p.x] = code;
}

/* launch
n = 1 << 23
size = (n // 16,)
args = [zeros(n, "u1"), ints(n, 32, 127, "u1")]
*/
// Sixteen characters for each work-item.
kernel void lower_case(global uchar *out, global const uchar *in) {
    uchar16 c = vload16(get_global_id(0), in);
    vstore16(select(c, c + (uchar)32, c >= (uchar)'A' && c <= (uchar)'Z'), get_global_id(0), out);
}

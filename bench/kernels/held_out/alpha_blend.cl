/* launch
n = 1 << 20
size = (n,)
args = [zeros(4 * n, "u1"), ints(4 * n, 0, 256, "u1"), ints(4 * n, 0, 256, "u1")]
*/
// Lays one picture over another, in integers.
kernel void alpha_blend(global uchar4 *out, global const uchar4 *over, global const uchar4 *under) {
    size_t i = get_global_id(0);
    ushort4 a = convert_ushort4(over[i]), b = convert_ushort4(under[i]);
    out[i] = convert_uchar4_sat((a * a.wwww + b * ((ushort4)255 - a.wwww) + (ushort4)127) / (ushort4)255);
}

/* launch
n = 1024
size, local = (n, n), (16, 16)
args = [zeros(n * n * 4, "u1"), ints(600 * 600 * 4, 0, 256, "u1"), i32(600), i32(n)]
outliers = 0.01
*/
// Bilinear scaling of a picture of bytes.
kernel void resize(global uchar4 *out, global const uchar4 *in, int from, int to) {
    int x = get_global_id(0), y = get_global_id(1);
    float2 at = (float2)(x, y) * ((from - 1.0f) / to);
    int2 low = convert_int2(at);
    float2 part = at - convert_float2(low);
    global const uchar4 *p = in + low.y * from + low.x;
    float4 top = mix(convert_float4(p[0]), convert_float4(p[1]), part.x);
    float4 bottom = mix(convert_float4(p[from]), convert_float4(p[from + 1]), part.x);
    out[y * to + x] = convert_uchar4_sat(mix(top, bottom, part.y));
}

/* launch
w, h = 1024, 768
size, local = (w,), (64,)
args = [zeros(w * h, "u4"), ints(w * h, 0, 1 << 32, "u4"), i32(w), i32(h), f32(0.25)]
*/
// A recursive filter down and up each column of packed pixels.
float4 unpack(uint p) { return (float4)(p & 255, p >> 8 & 255, p >> 16 & 255, p >> 24); }
uint pack(float4 c) { uint4 u = convert_uint4(clamp(c, 0.0f, 255.0f)); return u.x | u.y << 8 | u.z << 16 | u.w << 24; }
kernel void recursive_blur(global uint *out, global const uint *in, int w, int h, float a) {
    uint x = get_global_id(0);
    if (x >= w) return;
    in += x, out += x;
    float4 last = unpack(*in);
    for (int y = 0; y < h; y++, in += w, out += w) *out = pack(last = floor(last + a * (unpack(*in) - last)));
    for (int y = h - 1; y >= 0; y--) {
        in -= w, out -= w;
        last = floor(last + a * (unpack(*in) - last));
        *out = pack((unpack(*out) + last) / 2);
    }
}

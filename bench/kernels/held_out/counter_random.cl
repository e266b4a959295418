/* launch
n = 1 << 18
size = (n,)
args = [zeros(4 * n), u32(42)]
*/
// Four normal numbers from ten rounds of a counter-based generator.
kernel void counter_random(global float4 *out, uint seed) {
    uint4 c = (uint4)(get_global_id(0), 0, 0, 0);
    uint2 key = (uint2)(seed, 7);
    for (int round = 0; round < 10; round++, key += (uint2)(0x9e3779b9, 0xbb67ae85)) {
        ulong p = (ulong)0xd2511f53 * c.x, q = (ulong)0xcd9e8d57 * c.z;
        c = (uint4)((uint)(q >> 32) ^ c.y ^ key.x, (uint)q, (uint)(p >> 32) ^ c.w ^ key.y, (uint)p);
    }
    float4 u = (convert_float4(c >> 8) + 0.5f) / 16777216;
    float2 radius = sqrt(-2 * log(u.xy));
    out[get_global_id(0)] = (float4)(radius * cospi(2 * u.zw), radius * sinpi(2 * u.zw));
}

/* launch
n = 1 << 19
size, local, tolerance = (n // 8,), (64,), 1e-3
args = [zeros(2 * n), reals(2 * n)]
*/
// Eight-point transforms in registers, with an exchange through local memory between them.
void pair(float2 *a, float2 *b) { float2 t = *a; *a = t + *b, *b = t - *b; }
float2 turn(float2 a, float angle) { float c, s = sincos(angle, &c); return (float2)(a.x * c - a.y * s, a.x * s + a.y * c); }
void eight(float2 *v) {
    for (int i = 0; i < 4; i++) pair(&v[i], &v[i + 4]);
    v[5] = (float2)(v[5].x + v[5].y, v[5].y - v[5].x) * M_SQRT1_2_F;
    v[6] = (float2)(v[6].y, -v[6].x);
    v[7] = (float2)(v[7].y - v[7].x, -v[7].x - v[7].y) * M_SQRT1_2_F;
    for (int i = 0; i < 8; i += 4) {
        pair(&v[i], &v[i + 2]), pair(&v[i + 1], &v[i + 3]);
        v[i + 3] = (float2)(v[i + 3].y, -v[i + 3].x);
        pair(&v[i], &v[i + 1]), pair(&v[i + 2], &v[i + 3]);
    }
}
kernel void butterfly_eight(global float2 *out, global const float2 *in) {
    local float2 shared[8 * 66];
    int id = get_local_id(0), first = get_group_id(0) * 512 + id;
    float2 v[8];
    for (int i = 0; i < 8; i++) v[i] = in[first + 64 * i];
    eight(v);
    for (int i = 0; i < 8; i++) shared[66 * i + id] = turn(v[i], -2 * M_PI_F * i * id / 512);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 8; i++) v[i] = shared[66 * (id & 7) + (id >> 3) + 8 * i];
    eight(v);
    for (int i = 0; i < 8; i++) out[first + 64 * i] = v[i];
}

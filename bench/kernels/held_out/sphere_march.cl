/* launch
n = 256
size, outliers, tolerance = (n, n), 0.02, 1e-2
args = [zeros(4 * n * n), i32(n)]
*/
// Marches rays through a field of distances, and shades what they hit.
float field(float3 p) {
    float3 q = p - 3 * floor(p / 3) - 1.5f;
    return min(length(max(fabs(q) - 0.4f, 0.0f)) - 0.1f, p.y + 2);
}
kernel void sphere_march(global float4 *out, int n) {
    float2 uv = (float2)(get_global_id(0), get_global_id(1)) / n - 0.5f;
    float3 direction = normalize((float3)(uv, 1)), p = 0.1f, colour = 0;
    for (int step = 0; step < 48; step++) {
        float d = field(p);
        if (d < 0.01f) {
            float2 e = (float2)(0.01f, 0);
            float3 normal = normalize((float3)(field(p + e.xyy), field(p + e.yxy), field(p + e.yyx)) - d);
            colour = pow(0.5f + 0.4f * normal, 2.2f) * smoothstep(0, 1, -dot(normal, direction));
            break;
        }
        p += d * direction;
    }
    out[get_global_id(1) * n + get_global_id(0)] = (float4)(colour, 1);
}

/* launch
n = 384
grid = np.stack([np.arange(n * n) % n, np.arange(n * n) // n, np.zeros(n * n), np.zeros(n * n)], 1).ravel()
size, local = (n, n), (16, 8)
args = [zeros(4 * n * n), zeros(4 * n * n), (grid + reals(4 * n * n, -0.2, 0.2)).astype("f4"), reals(4 * n * n, -1, 1),
        i32(n), f32(200), f32(0.5), f32(0.005)]
*/
// A step of a hanging cloth, with twelve damped springs at each point and a ball to stay out of.
constant int2 links[12] = {(int2)(1, 0), (int2)(-1, 0), (int2)(0, 1), (int2)(0, -1), (int2)(1, 1), (int2)(-1, 1),
                           (int2)(1, -1), (int2)(-1, -1), (int2)(2, 0), (int2)(-2, 0), (int2)(0, 2), (int2)(0, -2)};
kernel void cloth_springs(global float4 *new_positions, global float4 *new_velocities, global const float4 *positions,
                          global const float4 *velocities, int n, float stiffness, float damping, float dt) {
    int2 cell = (int2)(get_global_id(0), get_global_id(1));
    int at = cell.y * n + cell.x;
    float3 p = positions[at].xyz, v = velocities[at].xyz, force = (float3)(0.0f, 9.8f, 0.0f);
    for (int k = 0; k < 12; k++) {
        int2 other = cell + links[k];
        if (any(other < 0) || any(other >= n)) continue;
        int j = other.y * n + other.x;
        float3 d = positions[j].xyz - p;
        float span = length(d), rest = length(convert_float2(links[k]));
        d /= span;
        force += d * (stiffness * (span - rest) + damping * dot(velocities[j].xyz - v, d));
    }
    v = cell.y == 0 ? (float3)(0.0f) : v + force * dt;
    p += v * dt;
    float3 centre = (float3)(0.5f * n, 0.5f * n, 40.0f);
    if (distance(p, centre) < 60) p = centre + 60.0f * normalize(p - centre);
    new_positions[at] = (float4)(p, 1.0f);
    new_velocities[at] = (float4)(v, 0.0f);
}

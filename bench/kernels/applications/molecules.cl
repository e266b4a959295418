/* launch
n, neighbours = 12288, 64
near = (np.arange(n)[None, :] + ints(n * neighbours, 1, 400).reshape(neighbours, n)) % n
size, local, tolerance = (n,), (128,), 1e-2
args = [zeros(4 * n), reals(4 * n, 0, 6), near.astype("i4").ravel(), i32(neighbours), i32(n)]
*/
// Lennard-Jones forces over neighbour lists.
kernel void molecules(global float4 *force, global const float4 *position, global const int *near, int count, int n) {
    int i = get_global_id(0);
    float4 me = position[i], sum = 0;
    for (int j = 0; j < count; j++) {
        float4 d = me - position[near[j * n + i]];
        float r2 = d.x * d.x + d.y * d.y + d.z * d.z + 0.5f;
        if (r2 < 16) {
            float inverse = 1 / r2, sixth = inverse * inverse * inverse;
            sum += d * (inverse * sixth * (1.5f * sixth - 2));
        }
    }
    force[i] = sum;
}

/* launch
side, each = 16, 8
n = side ** 3 * each
size, local = (n,), (64,)
corner = np.repeat(np.stack(np.unravel_index(np.arange(side ** 3), (side,) * 3)[::-1] + (np.zeros(side ** 3),), 1), each, 0)
args = [zeros(n), (corner + reals(4 * n, 0.01, 0.99).reshape(n, 4)).astype("f4").ravel(), np.arange(side ** 3 + 1, dtype="i4") * each, i32(side)]
*/
// The density of a fluid at each particle, from the 27 cells around it.
kernel void cell_density(global float *out, global const float4 *places, global const int *starts, int side) {
    float3 own = places[get_global_id(0)].xyz;
    int3 home = convert_int3(own);
    float sum = 0;
    for (int z = home.z - 1; z <= home.z + 1; z++)
        for (int y = home.y - 1; y <= home.y + 1; y++)
            for (int x = home.x - 1; x <= home.x + 1; x++) {
                if (any((int3)(x, y, z) < 0) || any((int3)(x, y, z) >= side)) continue;
                int cell = (z * side + y) * side + x;
                for (int j = starts[cell]; j < starts[cell + 1]; j++) {
                    float3 d = places[j].xyz - own;
                    float left = 1 - dot(d, d);
                    if (left > 0) sum += left * left * left;
                }
            }
    out[get_global_id(0)] = sum;
}

/* launch
n = 1 << 16
size, local = (n,), (128,)
near = (np.arange(4 * n) % n + ints(4 * n, -300, 300)).clip(-2, n - 1).astype("i4")
args = [zeros(5 * n), near, reals(12 * n), reals(5 * n, 1, 2), i32(n)]
*/
// The flux through the faces of an unstructured mesh.
typedef struct { float x, y, z; } Vector;
Vector at(global const float *data, int i, int stride) { return (Vector){data[i], data[i + stride], data[i + 2 * stride]}; }
float inner(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
kernel void euler_flux(global float *flux, global const int *neighbours, global const float *normals, global const float *state, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    float density = state[i], energy = state[i + 4 * n], mass = 0, heat = 0;
    Vector m = at(state, i + n, n), force = {0, 0, 0};
    float pressure = 0.4f * (energy + 0.5f * inner(m, m) / density), sound = sqrt(1.4f * pressure / density);
    for (int face = 0; face < 4; face++) {
        int j = neighbours[i + face * n];
        Vector normal = at(normals, i + face * n, 4 * n);
        if (j >= 0) {
            float other = state[j], other_energy = state[j + 4 * n];
            Vector o = at(state, j + n, n);
            float other_pressure = 0.4f * (other_energy + 0.5f * inner(o, o) / other);
            float factor = -sqrt(inner(normal, normal)) * 0.1f * (sound + sqrt(1.4f * other_pressure / other));
            mass += factor * (density - other) + 0.5f * (inner(normal, m) + inner(normal, o));
            heat += factor * (energy - other_energy);
            force.x += factor * (m.x - o.x) + normal.x * other_pressure;
            force.y += factor * (m.y - o.y) + normal.y * other_pressure;
            force.z += factor * (m.z - o.z) + normal.z * other_pressure;
        } else if (j == -1) {
            force.x += normal.x * pressure, force.y += normal.y * pressure, force.z += normal.z * pressure;
        } else {
            mass += 0.5f * inner(normal, m);
        }
    }
    flux[i] = mass, flux[i + n] = force.x, flux[i + 2 * n] = force.y, flux[i + 3 * n] = force.z, flux[i + 4 * n] = heat;
}

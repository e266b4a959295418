/* launch
n, atoms = 128, 400
size, local, tolerance = (n, n), (16, 8), 1e-3
args = [zeros(n * n), reals(atoms * 4, 0.5, 12), i32(atoms), f32(0.1)]
*/
// The electric potential of point charges on a plane.
kernel void potential(global float *grid, constant float4 *atoms, int count, float spacing) {
    float x = spacing * get_global_id(0), y = spacing * get_global_id(1), sum = 0;
    for (int i = 0; i < count; i++) {
        float dx = x - atoms[i].x, dy = y - atoms[i].y;
        sum += atoms[i].w * rsqrt(dx * dx + dy * dy + atoms[i].z * atoms[i].z);
    }
    grid[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum;
}

/* launch
n = 1 << 17
size, tolerance = (n,), 1e-3
args = [zeros(9 * n), (reals(9 * n).reshape(n, 3, 3) + 3 * np.eye(3, dtype="f4")).ravel()]
*/
// Inverts 3x3 matrices with cross products.
kernel void small_inverse(global float *out, global const float *in) {
    size_t i = 3 * get_global_id(0);
    float3 a = vload3(i, in), b = vload3(i + 1, in), c = vload3(i + 2, in);
    float scale = 1 / dot(a, cross(b, c));
    vstore3(cross(b, c) * scale, i, out), vstore3(cross(c, a) * scale, i + 1, out), vstore3(cross(a, b) * scale, i + 2, out);
}

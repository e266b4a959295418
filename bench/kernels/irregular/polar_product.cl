/* launch
n = 1 << 20
size = (n,)
args = [zeros(n * 2), reals(n * 2), reals(n * 2)]
*/
// The phase and magnitude of a product of complex numbers.
kernel void polar_product(global float2 *out, global const float2 *a, global const float2 *b) {
    int i = get_global_id(0);
    float2 p = (float2)(a[i].x * b[i].x - a[i].y * b[i].y, a[i].x * b[i].y + a[i].y * b[i].x);
    out[i] = (float2)(hypot(p.x, p.y), atan2(p.y, p.x));
}

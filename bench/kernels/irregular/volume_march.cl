/* launch
n = 256
size, local = (n, n), (8, 8)
args = [zeros(n * n), reals(64 * 64 * 64, 0, 0.05), i32(n)]
tolerance, outliers = 1e-3, 0.01
*/
// Marches a ray through a volume until it is opaque.
kernel void volume_march(global float *image, global const float *density, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    float3 at = (float3)(32, 32, 0.5f), step = 0.5f * normalize((float3)(x - n / 2, y - n / 2, n));
    float light = 1, colour = 0;
    while (light > 0.1f && all(at >= 0) && all(at < 64)) {
        int3 cell = convert_int3(at);
        float d = density[(cell.z * 64 + cell.y) * 64 + cell.x];
        colour += light * d * at.z;
        light *= 1 - d;
        at += step;
    }
    image[y * n + x] = colour;
}

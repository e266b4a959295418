/* launch
n = 512
size = (n, n)
args = [zeros(n * n), ints(512, 0, 256), i32(n), i32(5)]
*/
// Octaves of gradient noise, from a table of permutations.
float slope(int hash, float x, float y) {
    switch (hash & 3) {
    case 0: return x + y;
    case 1: return y - x;
    case 2: return x - y;
    default: return -x - y;
    }
}
kernel void gradient_noise(global float *out, constant int *shuffled, int n, int octaves) {
    float2 p = (float2)(get_global_id(0), get_global_id(1)) / 64;
    float sum = 0, weight = 1;
    for (int o = 0; o < octaves; o++, p *= 2, weight /= 2) {
        float2 cell = floor(p), f = p - cell, s = f * f * (3 - 2 * f);
        int2 c = convert_int2(cell) & 255;
        int a = shuffled[c.x] + c.y, b = shuffled[c.x + 1] + c.y;
        sum += weight * mix(mix(slope(shuffled[a], f.x, f.y), slope(shuffled[b], f.x - 1, f.y), s.x),
                            mix(slope(shuffled[a + 1], f.x, f.y - 1), slope(shuffled[b + 1], f.x - 1, f.y - 1), s.x), s.y);
    }
    out[get_global_id(1) * n + get_global_id(0)] = sum;
}

/* launch
depth, heads, tokens = 128, 16, 512
n = depth * heads * tokens
size, local, tolerance = (depth // 2, heads, tokens), (64, 1, 1), 4e-3
args = [zeros(n, "f2"), reals(n, -1, 1, "f2"), ints(tokens, 0, 2048), f32(10000)]
*/
// The rotary position embedding, on pairs of half-precision values.
kernel void rotary(global half *turned, global const half *x, global const int *position, float base) {
    size_t pair = get_global_id(0), pairs = get_global_size(0), token = get_global_id(2);
    size_t at = (token * get_global_size(1) + get_global_id(1)) * pairs + pair;
    float angle = position[token] * pow(base, -(float)pair / pairs);
    float2 value = vload_half2(at, x);
    float c = cos(angle), s = sin(angle);
    vstore_half2((float2)(value.x * c - value.y * s, value.x * s + value.y * c), at, turned);
}

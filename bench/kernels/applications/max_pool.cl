/* launch
side, channels = 112, 64
size = (side * side * channels // 4,)
args = [zeros(side * side * channels // 4), reals(side * side * channels), i32(side)]
*/
kernel void max_pool(global float *out, global const float *in, int side) {
    int i = get_global_id(0), small = side / 2;
    int x = i % small, y = i / small % small, channel = i / (small * small);
    global const float *p = in + (channel * side + 2 * y) * side + 2 * x;
    out[i] = fmax(fmax(p[0], p[1]), fmax(p[side], p[side + 1]));
}

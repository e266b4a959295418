/* launch
n = 1 << 16
size = (n,)
args = [zeros(n, "u4"), ints(n, 1, 1 << 30, "u4"), ints(n, 1, 1 << 30, "u4")]
*/
kernel void euclid(global uint *out, global const uint *first, global const uint *second) {
    int i = get_global_id(0);
    uint a = first[i], b = second[i];
    while (b) {
        uint rest = a % b;
        a = b;
        b = rest;
    }
    out[i] = a;
}

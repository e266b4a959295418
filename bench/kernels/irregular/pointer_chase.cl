/* launch
n = 1 << 16
size = (n,)
args = [zeros(n, "i4"), ints(n, 0, n), i32(64)]
*/
// Follows links.
kernel void pointer_chase(global int *out, global const int *next, int hops) {
    int at = get_global_id(0);
    for (int i = 0; i < hops; i++) at = next[at];
    out[get_global_id(0)] = at;
}

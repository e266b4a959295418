/* launch
n = 1 << 14
size, local = (n,), (64,)
args = [zeros(n, "u4"), np.zeros(1, "i4")]
*/
// Every work-item gives up once any has found a state of zero.
kernel void search_until_found(global uint *states, volatile global int *found) {
    uint state = get_global_id(0) + 1;
    for (int round = 0; round < 400 && !*found; round++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        if (state == 0) *found = 1;
    }
    states[get_global_id(0)] = state;
}

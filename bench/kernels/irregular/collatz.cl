/* launch
n = 1 << 16
size = (n,)
args = [zeros(n, "u4")]
*/
// The steps of the Collatz sequence, in 64 bits.
kernel void collatz(global uint *steps) {
    ulong x = get_global_id(0) + 1;
    uint count = 0;
    while (x != 1) {
        x = x & 1 ? 3 * x + 1 : x >> 1;
        count++;
    }
    steps[get_global_id(0)] = count;
}

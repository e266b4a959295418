/* launch
n = 1 << 17
size = (n,)
args = [zeros(16 * n, "u1"), ints(16 * n, 0, 255, "u1"), ints(16 * n, 0, 16, "u1")]
*/
// Each block of bytes has its own order.
kernel void permute_bytes(global uchar16 *out, global const uchar16 *blocks, global const uchar16 *orders) {
    size_t i = get_global_id(0);
    out[i] = shuffle(blocks[i], orders[i]);
}

/* launch
w, h = 640, 480
size = (w // 8, h // 8)
args = [zeros(2 * w * h // 64, "i4"), ints(w * h, 0, 256, "u1"), ints(w * h, 0, 256, "u1"), i32(w), i32(h), i32(4)]
*/
// Motion estimation: the shift of each 8x8 block with the least sum of absolute differences.
kernel void block_match(global int2 *motion, global const uchar *frame, global const uchar *previous,
                        int width, int height, int reach) {
    int left = get_global_id(0) * 8, top = get_global_id(1) * 8;
    uint least = UINT_MAX;
    int2 best = 0;
    for (int dy = -reach; dy <= reach; dy++)
        for (int dx = -reach; dx <= reach; dx++) {
            if (left + dx < 0 || top + dy < 0 || left + dx + 8 > width || top + dy + 8 > height)
                continue;
            uint cost = 0;
            for (int y = top; y < top + 8; y++)
                for (int x = left; x < left + 8; x++)
                    cost += abs_diff(frame[y * width + x], previous[(y + dy) * width + x + dx]);
            if (cost < least) {
                least = cost;
                best = (int2)(dx, dy);
            }
        }
    motion[get_global_id(1) * get_global_size(0) + get_global_id(0)] = best;
}

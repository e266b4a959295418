/* launch
rows, columns = 512, 2048
size, local, options = (rows * 256,), (256,), "-cl-std=CL3.0"
args = [zeros(rows * columns, "u4"), ints(rows * columns, 0, 16, "u4"), i32(columns)]
*/
// A work-group scans a row, a tile at a time, and carries the total on.
kernel void group_scan(global uint *out, global const uint *in, int columns) {
    int start = get_group_id(0) * columns + get_local_id(0), tile = get_local_size(0);
    uint carried = 0;
    for (int c = 0; c < columns; c += tile) {
        uint x = in[start + c], before = carried + work_group_scan_exclusive_add(x);
        out[start + c] = before;
        carried = work_group_broadcast(before + x, tile - 1);
    }
}

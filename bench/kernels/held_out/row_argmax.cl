/* launch
rows, columns = 2048, 1000
size, local = (rows * 128,), (128,)
args = [zeros(rows, "i4"), reals(rows * columns), Local(512), Local(512), i32(columns)]
*/
// Where each row has its largest element.
kernel void row_argmax(global int *out, global const float *in, local float *values, local int *places, int columns) {
    int id = get_local_id(0), size = get_local_size(0), place = 0;
    float best = -INFINITY;
    in += get_group_id(0) * columns;
    for (int i = id; i < columns; i += size)
        if (in[i] > best) best = in[i], place = i;
    values[id] = best, places[id] = place;
    for (int s = size / 2; s > 0; s /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < s && values[id + s] > values[id]) values[id] = values[id + s], places[id] = places[id + s];
    }
    if (id == 0) out[get_group_id(0)] = places[0];
}

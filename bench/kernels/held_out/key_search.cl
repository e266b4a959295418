/* launch
queries, order = 4096, 64
size, local = (queries * order,), (order,)
keys = np.concatenate([np.arange(order ** (l + 1)) * order ** (2 - l) for l in range(3)]).astype("i4")
args = [zeros(queries, "i4"), np.append(keys, 1 << 30).astype("i4"), ints(queries, 0, order ** 3), i32(3)]
*/
// A group finds one key in a B+ tree, with a work-item for each child of a node.
kernel void key_search(global int *found, global const int *keys, global const int *wanted, int height) {
    local int node, chosen;
    int id = get_local_id(0), order = get_local_size(0), key = wanted[get_group_id(0)];
    if (id == 0) node = 0;
    for (int level = 0; level < height; level++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        global const int *own = keys + node * order;
        if (own[id] <= key && (id == order - 1 || own[id + 1] > key)) chosen = node * order + id + 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id == 0) node = chosen;
    }
    if (id == 0) found[get_group_id(0)] = node;
}

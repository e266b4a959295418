/* launch
n, nodes = 1 << 15, (1 << 13) - 1
size, local = (n,), (64,)
depth = np.floor(np.log2(np.arange(nodes) + 1))
low = (np.arange(nodes) + 1 - 2 ** depth) / 2 ** depth
args = [zeros(n, "i4"), np.stack([low, low + 2 ** -depth], 1).astype("f4").ravel(), reals(n, 0, 1), i32(nodes // 2)]
*/
// Counts the leaves of a tree of intervals that lie near a point, with a stack.
kernel void tree_walk(global int *out, global const float2 *bounds, global const float *points, int first_leaf) {
    float p = points[get_global_id(0)];
    int stack[32], top = 0, count = 0;
    stack[top++] = 0;
    while (top > 0) {
        int node = stack[--top];
        float2 range = bounds[node];
        if (p + 0.001f < range.x || p - 0.001f > range.y) continue;
        if (node >= first_leaf) {
            count++;
        } else {
            stack[top++] = 2 * node + 1;
            stack[top++] = 2 * node + 2;
        }
    }
    out[get_global_id(0)] = count;
}

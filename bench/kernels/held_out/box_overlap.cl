/* launch
n = 2048
size, local = (n, n // 64), (64, 1)
corner = ints(2 * n, 0, 200).reshape(n, 2)
args = [zeros(n * n // 64, "u8"), np.hstack([corner, corner + ints(2 * n, 8, 64).reshape(n, 2)]).astype("f4").ravel(), i32(n)]
*/
// For each box, a bit for each of 64 others that it overlaps by more than a half.
kernel void box_overlap(global ulong *masks, global const float4 *boxes, int n) {
    int i = get_global_id(0), block = get_global_id(1);
    float4 a = boxes[i];
    ulong mask = 0;
    for (int j = 0; j < 64; j++) {
        float4 b = boxes[64 * block + j];
        float2 side = max(min(a.zw, b.zw) - max(a.xy, b.xy), 0.0f), da = a.zw - a.xy, db = b.zw - b.xy;
        float both = side.x * side.y;
        if (2 * both > da.x * da.y + db.x * db.y - both) mask |= 1UL << j;
    }
    masks[i * (n / 64) + block] = mask;
}

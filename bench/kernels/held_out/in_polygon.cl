/* launch
n = 512
size = (n, n)
args = [zeros(n * n, "i4"), reals(64 * 2, 0, n), i32(64)]
outliers = 0.001
*/
// Whether each pixel lies in a polygon, by counting crossings.
kernel void in_polygon(global int *inside, global const float2 *corners, int count) {
    float x = get_global_id(0), y = get_global_id(1);
    int odd = 0;
    for (int i = 0, j = count - 1; i < count; j = i++) {
        float2 a = corners[i], b = corners[j];
        if ((a.y > y) != (b.y > y) && x < (b.x - a.x) * (y - a.y) / (b.y - a.y) + a.x) odd = !odd;
    }
    inside[get_global_id(1) * get_global_size(0) + get_global_id(0)] = odd;
}

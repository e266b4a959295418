/* launch
n = 1 << 14
size = (n,)
args = [zeros(180 * 1500, "i4"), ints(2 * n, 0, 512, "i2"), np.round(np.stack([np.cos(np.radians(np.arange(180))), np.sin(np.radians(np.arange(180)))], 1) * 256).astype("f4").ravel() / 256]
*/
// Each point votes for the lines through it.
kernel void hough_votes(global int *votes, global const short2 *points, constant float2 *normals) {
    float2 p = convert_float2(points[get_global_id(0)]);
    for (int angle = 0; angle < 180; angle++)
        atomic_inc(&votes[angle * 1500 + convert_int_rte(dot(p, normals[angle])) + 750]);
}

/* launch
n, w, h = 128, 320, 240
c, s = np.cos(0.2), np.sin(0.2)
pose = np.array([c, 0, s, -1.15, 0, 1, 0, -1.0, -s, 0, c, 0.7], "f4")
depth = np.where(reals(w * h) < 0.05, 0, 1700 + 400 * np.sin(np.arange(w * h) % w / 40) + reals(w * h, -10, 10))
size, local, outliers = (n, n, n), (8, 8, 4), 1e-3
args = [Out(reals(n ** 3, -1, 1)), Out(ints(n ** 3, 0, 64, "u1")), depth.astype("u2"), pose, i32(n), i32(w), i32(h),
        f32(2 / n), f32(262.5), f32(0.1)]
*/
// Merges a depth picture into a volume of truncated signed distances, as KinectFusion does.
kernel void depth_fusion(global float *distances, global uchar *weights, global const ushort *depths,
                         constant float4 *pose, int n, int width, int height, float voxel, float focal, float band) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    float4 world = (float4)(((float3)(x, y, z) + 0.5f) * voxel, 1.0f);
    float3 camera = (float3)(dot(pose[0], world), dot(pose[1], world), dot(pose[2], world));
    if (camera.z < 0.1f) return;
    int2 pixel = convert_int2_rte(camera.xy / camera.z * focal + 0.5f * (float2)(width, height));
    if (pixel.x < 0 || pixel.y < 0 || pixel.x >= width || pixel.y >= height) return;
    ushort millimetres = depths[pixel.y * width + pixel.x];
    if (millimetres == 0) return;
    float gap = (millimetres * 0.001f - camera.z) * length(camera) / camera.z;
    if (gap < -band) return;
    int at = (z * n + y) * n + x, weight = weights[at];
    distances[at] = (distances[at] * weight + fmin(1.0f, gap / band)) / (weight + 1);
    weights[at] = min(weight + 1, 64);
}

struct Sphere { float3 centre; float radius; float3 colour; float gloss; };
struct Ray { float3 origin, direction; };

__device__ float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ float3 operator*(float s, float3 a) { return {s * a.x, s * a.y, s * a.z}; }
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float3 normalize(float3 a) { return rsqrtf(dot(a, a)) * a; }

__device__ int nearest_hit(Ray ray, const Sphere *spheres, int n, float &distance) {
    int hit = -1;
    distance = 3.4e38f;
    for (int i = 0; i < n; i++) {
        float3 to = spheres[i].centre - ray.origin;
        float along = dot(to, ray.direction), radius = spheres[i].radius;
        float inside = along * along - dot(to, to) + radius * radius;
        if (inside < 0)
            continue;
        float t = along - sqrtf(inside);
        if (t > 1e-2f && t < distance) {
            distance = t;
            hit = i;
        }
    }
    return hit;
}

extern "C" __global__ void ray_trace(float4 *image, const Sphere *spheres, int n, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    Ray ray = {{0, 0, 0}, normalize(make_float3(x - width / 2, y - height / 2, width))};
    float3 colour = {0, 0, 0}, light = normalize({1, -2, -1});
    float weight = 1, t;
    for (int bounce = 0; bounce < 4; bounce++) {
        int hit = nearest_hit(ray, spheres, n, t);
        if (hit < 0)
            break;
        Sphere s = spheres[hit];
        ray.origin = ray.origin + t * ray.direction;
        float3 normal = normalize(ray.origin - s.centre);
        if (nearest_hit({ray.origin, light}, spheres, n, t) < 0)
            colour = colour + weight * fmaxf(dot(normal, light), 0.0f) * s.colour;
        weight *= s.gloss;
        ray.direction = ray.direction - 2 * dot(ray.direction, normal) * normal;
    }
    image[y * width + x] = make_float4(colour.x, colour.y, colour.z, 1);
}

/* launch
n = 1 << 20
size = (n,)
args = [zeros(n), reals(2 * n, -90, 90), f32(30), f32(60), i32(n)]
*/
typedef struct { float latitude, longitude; } Place;

// The distances of a nearest-neighbour search.
kernel void nearest(global float *distances, global const Place *places, float latitude, float longitude, int n) {
    int i = get_global_id(0);
    if (i < n) {
        global const Place *p = places + i;
        float north = latitude - p->latitude, east = longitude - p->longitude;
        distances[i] = sqrt(north * north + east * east);
    }
}

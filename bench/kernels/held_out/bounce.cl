/* launch
n = 1 << 18
size = (n,)
args = [Out(reals(n * 8)), f32(0.01), i32(n)]
*/
typedef struct { float3 position; float3 velocity; } Body;
// Moves bodies that bounce off a floor.
kernel void bounce(global Body *bodies, float dt, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    Body b = bodies[i];
    b.velocity.y -= 9.8f * dt;
    b.position += b.velocity * dt;
    if (b.position.y < 0.3f) b.velocity.y = fabs(b.velocity.y) * 0.9f;
    bodies[i].position.xy = b.position.xy;
    bodies[i].velocity.y = b.velocity.y;
}

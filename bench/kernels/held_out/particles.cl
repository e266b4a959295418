/* launch
n = 1 << 17
size = (n,)
args = [Out(reals(n * 12, -1, 1)), f32(0.01)]
*/
// Moves particles that are stored as structs, and bounces them off walls.
typedef struct { float position[3], mass, velocity[3], drag, force[3], age; } Particle;
kernel void particles(global Particle *all, float step) {
    Particle p = all[get_global_id(0)];
    for (int d = 0; d < 3; d++) {
        p.velocity[d] += step * (p.force[d] / (2 + p.mass) - p.drag * p.velocity[d] * 0.01f);
        p.position[d] += step * p.velocity[d];
        if (fabs(p.position[d]) > 1) p.velocity[d] = -p.velocity[d];
    }
    p.age += step;
    all[get_global_id(0)] = p;
}

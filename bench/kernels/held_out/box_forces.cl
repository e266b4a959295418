/* launch
boxes = 24
size, local, tolerance = (boxes * 128,), (128,), 1e-3
args = [zeros(boxes * 400, "f8"), reals(boxes * 400, 0.1, 1, "f8"), reals(boxes * 100, 0.1, 1, "f8"), ints(boxes * 8, 0, boxes)]
*/
// Forces between the particles of neighbouring boxes, summed in global memory.
typedef struct { double v, x, y, z; } Four;
kernel void box_forces(global Four *forces, global const Four *places, global const double *charges, global const int *neighbours) {
    local Four own[100], other[100];
    local double charge[100];
    int box = get_group_id(0), id = get_local_id(0);
    for (int i = id; i < 100; i += 128) own[i] = places[100 * box + i];
    for (int k = 0; k < 8; k++) {
        int first = 100 * neighbours[8 * box + k];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = id; i < 100; i += 128) other[i] = places[first + i], charge[i] = charges[first + i];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = id; i < 100; i += 128)
            for (int j = 0; j < 100; j++) {
                double v = exp(-0.5 * (own[i].v + other[j].v - own[i].x * other[j].x - own[i].y * other[j].y - own[i].z * other[j].z));
                global Four *force = &forces[100 * box + i];
                force->v += charge[j] * v;
                force->x += charge[j] * 2 * v * (own[i].x - other[j].x);
                force->y += charge[j] * 2 * v * (own[i].y - other[j].y);
                force->z += charge[j] * 2 * v * (own[i].z - other[j].z);
            }
    }
}

/* launch
w, h, bins = 1024, 1024, 192
size, local = (w, h // 8), (64, 4)
args = [zeros(bins, "u4"), zeros(bins, "u4"), ints(w * h, 0, 4096, "u2"), (reals(w * h) < 0.02).astype("i1"), i32(w), i32(h), i32(500), i32(530)]
*/
#define BINS 192
// Azimuthal integration of a diffraction pattern: the sum and count of unmasked pixels in each ring.
__kernel void powder_rings(__global uint *sums, __global uint *counts, __global const ushort *image, __global const char *masked,
                           int w, int h, int cx, int cy)
{
    __local uint ringSum[BINS], ringCount[BINS];
    int tid = get_local_id(1) * get_local_size(0) + get_local_id(0), x = get_global_id(0);
    if (tid < BINS) ringSum[tid] = ringCount[tid] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int y = get_global_id(1); y < h; y += get_global_size(1)) {
        if (masked[y * w + x]) continue;
        int ring = (int)(0.25f * sqrt((x - cx) * (x - cx) + (y - cy) * (y - cy) + 0.5f));
        if (ring < BINS) {
            atomic_add(&ringSum[ring], image[y * w + x]);
            atomic_inc(&ringCount[ring]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (tid < BINS && ringCount[tid]) {
        atomic_add(&sums[tid], ringSum[tid]);
        atomic_add(&counts[tid], ringCount[tid]);
    }
}

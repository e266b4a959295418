// The source of version-1.bin, which was built with -DSCALE=3.
typedef struct { int offset; float square; } terms;
constant int primes[4] = {2, 3, 5, 7};

__attribute__((reqd_work_group_size(4, 1, 1)))
kernel void reverse(global int *io, local int *staged, terms t) {
    size_t i = get_local_id(0);
    staged[i] = io[get_global_id(0)] * primes[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    io[get_global_id(0)] = staged[3 - i] * SCALE + t.offset + convert_int_rte(sqrt(t.square));
    if (get_global_id(0) == 0) printf("%s %v2hld\n", "stored", (int2)(t.offset, SCALE));
}

kernel void pixel(read_only image2d_t image, global uint4 *out) {
    const sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    *out = read_imageui(image, nearest, (int2)(9, 0));
}

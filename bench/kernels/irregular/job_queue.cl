/* launch
n = 1 << 17
size, local = (2048,), (64,)
args = [zeros(n), reals(n), i32(n // 32), i32(4)]
*/
// A group's work-items draw chunks of its share from a counter.
kernel void job_queue(global float *out, global const float *in, int share, int chunk) {
    local int next;
    if (get_local_id(0) == 0) next = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int job; (job = atomic_add(&next, chunk)) < share;)
        for (int part = 0; part < chunk; part++) {
            int i = get_group_id(0) * share + job + part;
            float sum = 0;
            for (int term = 0; term < 40; term++) sum = sum * in[i] * 0.5f + term;
            out[i] = sum;
        }
}

// Each kernel has the fault that the comment on its line names, or none. All run as two groups of 64.
// `out` has 128 ints, `fixed` is read-only, `gone` is freed, and `scratch` has 64 ints.
#define KERNEL(name) kernel void name(global int *out, global int *fixed, global int *gone, local int *scratch, int one)
#define I get_global_id(0)
#define L get_local_id(0)
#define WAIT barrier(CLK_LOCAL_MEM_FENCE)

constant int table[4] = {1, 2, 3, 4};
global int first[4], second[4];
typedef struct { int words[40]; } Block;

KERNEL(past_the_end) {
    out[I + one] = 1; // out-of-bounds write: work-item (127) writes 4 bytes at offset 512 of argument 0 (out), which has 512 bytes
}

KERNEL(before_the_start) {
    out[I] = fixed[(int)I - one]; // out-of-bounds read: at offset -4 of argument 1 (fixed)
}

KERNEL(far_away) {
    out[(long)one << 40] = 1; // out-of-bounds write: 128 times in this launch
}

KERNEL(through_a_loop_and_a_choice) {
    for (global int *at = I & 1 ? out : fixed, *end = at + 129; at < end; at++)
        scratch[L] += *at; // out-of-bounds read: at offset 512 of argument 1 (fixed)
}

KERNEL(in_a_builtin) {
    atomic_inc(out + 128); // out-of-bounds write: at offset 512
    scratch[L] = vload4(0, fixed + 126).w; // out-of-bounds read: of argument 1
}

KERNEL(a_whole_structure) {
    ((global Block *)out)[3] = *(global Block *)fixed; // out-of-bounds write: of argument 0
}

KERNEL(of_a_constant) {
    out[I] = table[L % 5]; // out-of-bounds read: at offset 16 of the variable table
}

KERNEL(of_the_program_s_variables) {
    first[3 + one] = 1; // out-of-bounds write: at offset 16 of the variable first
    second[-one] = 1; // out-of-bounds write: at offset -4 of the variable second
    out[I] = (first + 4)[-one];
}

KERNEL(through_a_pointer_in_a_structure) {
    struct { int own[2]; local int *row[2]; } kept = {{0}, {scratch, scratch + 1}};
    kept.row[one][L] = 1; // out-of-bounds write: at offset 256 of argument 3 (scratch)
}

KERNEL(of_local_memory) {
    local int tile[63];
    tile[L] = 1; // out-of-bounds write: at offset 252 of the variable tile
    scratch[L + one] = 1; // out-of-bounds write: at offset 256 of argument 3 (scratch)
}

void set(int *values, int index) {
    values[index] = 1; // out-of-bounds write: at offset 16 of a private variable, which has 16 bytes
}

KERNEL(of_private_memory) {
    int own[4] = {0};
    set(own, 4);
    out[I] = own[L % 4];
}

KERNEL(misaligned) {
    *(global int4 *)(out + one) = 1; // misaligned write: must be a multiple of 16
    out[I] = *(local int *)((local char *)scratch + one); // misaligned read: at offset 1
}

KERNEL(after_free) {
    out[I] = gone[I]; // read of freed memory: argument 2 (gone)
}

KERNEL(to_a_read_only_buffer) {
    fixed[I] = 1; // write to read-only memory: argument 1 (fixed)
}

KERNEL(some_wait) {
    if (L < 16)
        WAIT; // divergent barrier: work-item (16) never comes
    out[I] = 1;
}

KERNEL(two_barriers) {
    if (L < 16)
        WAIT; // divergent barrier: work-item (16) waits at
    else
        WAIT;
}

KERNEL(reads_too_soon) {
    scratch[L] = I;
    out[I] = scratch[L ? L - 1 : 0]; // data race: work-item (0) writes there
}

KERNEL(writes_too_soon) {
    scratch[L] = I;
    WAIT;
    int sum = scratch[0];
    if (L == 63)
        scratch[0] = sum + 1; // data race: reads there
}

KERNEL(counts_without_atomics) {
    local int count;
    if (L == 0) count = 0;
    WAIT;
    count++; // data race: of the variable count
}

KERNEL(counts_too_soon) {
    if (L == 0) scratch[0] = 0;
    atomic_inc(scratch); // data race: work-item (0) writes there
}

KERNEL(right_components_and_wide_flags) {
    local int2 pairs[64];
    local int4 flags;
    pairs[L] = I, flags = one;
    WAIT;
    pairs[L].x = pairs[63 - L].y + flags.z;
}

KERNEL(right_with_subscripts_and_integers) {
    local int4 quads[16];
    quads[L / 4][L % 4] = I;
    ulong moved = (ulong)out - (ulong)fixed + (ulong)(fixed + I);
    *(global int *)moved = quads[L / 4][L % 4];
}

KERNEL(right_bytes_and_flags) {
    local char bytes[64];
    local int flag;
    bytes[L] = L, flag = 1;
    if (L == 0) scratch[0] = 0;
    WAIT;
    atomic_add(scratch, bytes[63 - L] + flag);
    WAIT;
    out[I] = work_group_reduce_add(scratch[0]) + sin((float)I);
}

KERNEL(right_in_sub_groups) {
    scratch[L] = I;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = scratch[L ^ 1];
}

KERNEL(right_under_a_lock) {
    local atomic_int lock;
    if (L == 0) atomic_init(&lock, 0), scratch[0] = 0;
    WAIT;
    while (atomic_exchange_explicit(&lock, 1, memory_order_acquire, memory_scope_work_group)) {}
    scratch[0]++;
    atomic_store_explicit(&lock, 0, memory_order_release, memory_scope_work_group);
}

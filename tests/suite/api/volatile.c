/* Volatile memory, and the loops that watch it or a counter. */
#include "check.h"

enum { ITEMS = 1000, GROUP = 8 };

/* Runs the kernel `k` on `values`, and reads them back. */
static void launch(const char *source, cl_int *values, size_t count, size_t items, size_t *group) {
    cl_kernel kernel = MAKE(clCreateKernel, built(source), "k");
    cl_mem buffer = buffer_of(values, count * sizeof *values);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, group, NO_EVENTS));
    read_buffer(buffer, values, count * sizeof *values);
}

static void every_shape_of_access_moves_its_own_element(void) {
    static cl_int values[4 * ITEMS];
    for (int i = 0; i < 4 * ITEMS; i++) values[i] = i;
    launch("kernel void k(volatile global int *out) {\n"
           "    int i = get_global_id(0);\n"
           "    volatile global int *in = out + 2000;\n"
           "    out[i] = in[i] + in[2 * i] + in[i * i % 77] + in[5] + in[999 - i];\n"
           "    if (i % 3) out[1000 + i] = in[i + 1] + in[6];\n"
           "    else if (i < 0) out[i] = in[1 << 28];\n"
           "}\n", values, 4 * ITEMS, ITEMS, NULL);
    for (int i = 0; i < ITEMS; i++) {
        EQUAL(values[i], 5 * 2000 + 2 * i + i * i % 77 + 5 + 999);
        EQUAL(values[ITEMS + i], i % 3 ? 2 * 2000 + i + 7 : ITEMS + i);
    }
}

static void each_job_of_a_queue_is_done_once(void) {
    static cl_int values[ITEMS];
    launch("kernel void k(global int *done) {\n"
           "    local int next;\n"
           "    next = 0;\n"
           "    barrier(CLK_LOCAL_MEM_FENCE);\n"
           "    for (int job; (job = atomic_inc(&next)) < 250;) done[250 * get_group_id(0) + job] += job;\n"
           "}\n", values, ITEMS, 4 * 50, XYZ(50, 1, 1));
    for (int i = 0; i < ITEMS; i++) EQUAL(values[i], i % 250);
}

static void a_key_that_is_looked_for_first_is_claimed_once(void) {
    cl_int count = 0;
    launch("kernel void k(global int *count) {\n"
           "    volatile local int slots[100];\n"
           "    int key = get_local_id(0) % 61 + 1;\n"
           "    slots[get_local_id(0)] = 0;\n"
           "    barrier(CLK_LOCAL_MEM_FENCE);\n"
           "    for (int at = key * key % 100;; at = (at + 1) % 100) {\n"
           "        int seen = slots[at];\n"
           "        if (!seen && !(seen = atomic_cmpxchg(slots + at, 0, key))) atomic_inc(count);\n"
           "        if (!seen || seen == key) break;\n"
           "    }\n"
           "}\n", &count, 1, 300, XYZ(100, 1, 1));
    EQUAL(count, 3 * 61);
}

static void work_items_that_watch_local_memory_take_each_round_together(void) {
    cl_int rounds[GROUP] = {0};
    launch("kernel void k(global int *rounds) {\n"
           "    local int total;\n"
           "    total = 0;\n"
           "    barrier(CLK_LOCAL_MEM_FENCE);\n"
           "    while (*(volatile local int *)&total < 5 * 8) {\n"
           "        atomic_inc(&total);\n"
           "        rounds[get_global_id(0)]++;\n"
           "    }\n"
           "}\n", rounds, GROUP, GROUP, XYZ(GROUP, 1, 1));
    /* The test for the last round races with the others' increments. */
    for (int i = 0; i < GROUP; i++) TRUE(rounds[i] == 5 || rounds[i] == 6);
}

int main(void) {
    set_up();
    every_shape_of_access_moves_its_own_element();
    each_job_of_a_queue_is_done_once();
    a_key_that_is_looked_for_first_is_claimed_once();
    work_items_that_watch_local_memory_take_each_round_together();
}

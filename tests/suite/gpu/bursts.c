/* Launches that come so quickly that the queue holds some back, to start them together. */
#include <unistd.h>

#include "gpu.h"

enum { ITEMS = 512, KINDS = 4 };

/* No two steps commute, and each kind asks the GPU for something else. */
#define STEP(parameters, body, term) \
    "kernel void k(global uint *v, uint n" parameters ") {" \
    "  size_t i = get_global_id(0);" body " v[i] = v[i] * 3 + " term "; }"
static const char *const sources[KINDS] = {
    STEP("", "", "n"),
    STEP(", local uint *l", "l[get_local_id(0) + n % 16384] = n; barrier(CLK_LOCAL_MEM_FENCE);", "l[n % 16384] + 1"),
    STEP("", "volatile uint p[600]; p[n % 600] = n + 2;", "p[n % 600]"),
    STEP(", ulong16 a, ulong16 b", "", "n + (uint)(b.sf - a.s0)"),
};

static cl_kernel kernels[KINDS];
static cl_mem values;
static cl_uint wanted[ITEMS], steps;

/* Only launches of the same sizes are started together, so most keep theirs. */
static void step(cl_command_queue on, int kind) {
    cl_uint n = steps++ * 2654435761u;
    size_t local = 32, items = local * (1 + kind + steps / 500 % 9), offset = n % 7 * 8;
    SET(kernels[kind], 0, values);
    SET(kernels[kind], 1, n);
    if (kind == 1) OK(clSetKernelArg(kernels[kind], 2, (16384 + local) * sizeof n, NULL));
    if (kind == 3) {
        cl_ulong16 a = {.s0 = n}, b = {.sf = n + 3ul};
        SET(kernels[kind], 2, a);
        SET(kernels[kind], 3, b);
    }
    OK(clEnqueueNDRangeKernel(on, kernels[kind], 1, &offset, &items, &local, NO_EVENTS));
    for (size_t at = offset; at < offset + items; at++) wanted[at] = wanted[at] * 3 + n + kind;
}

static int all_have_run(void) {
    cl_uint seen[ITEMS];
    read_buffer(values, seen, sizeof seen);
    return !memcmp(seen, wanted, sizeof seen);
}

static void bursts_of_any_length_keep_their_order(cl_command_queue on) {
    for (int length = 1; length < 3000; length += length < 50 ? 1 : length) {
        for (int index = 0; index < length; index++) step(on, length % 2 ? index % 3 : rand() % KINDS);
        if (on != queue) OK(clFinish(on));
        TRUE(all_have_run());
    }
}

static void the_end_of_a_burst_starts_with_nobody_waiting(void) {
    cl_command_queue other = MAKE(clCreateCommandQueue, context, device, 0);
    for (int index = 0; index < 22; index++) step(other, 0);
    for (int tries = 0; !all_have_run(); tries++) TRUE(tries < 10000 && !usleep(1000));
    OK(clReleaseCommandQueue(other));
}

static void a_kernel_may_be_released_in_a_burst(void) {
    cl_kernel lasting = kernels[0];
    for (int round = 0; round < 3; round++) {
        kernels[0] = kernel_of(sources[0]);
        cl_program program = INFO(cl_program, clGetKernelInfo, kernels[0], CL_KERNEL_PROGRAM);
        for (int index = 0; index < 45; index++) step(queue, 0);
        OK(clReleaseKernel(kernels[0]));
        OK(clReleaseProgram(program));
        for (int index = 0; index < 45; index++) step(queue, 2);
        TRUE(all_have_run());
    }
    kernels[0] = lasting;
}

int main(void) {
    set_up_gpu(0);
    values = buffer_of(wanted, sizeof wanted);
    for (int kind = 0; kind < KINDS; kind++) kernels[kind] = kernel_of(sources[kind]);

    a_kernel_may_be_released_in_a_burst();
    bursts_of_any_length_keep_their_order(queue);
    bursts_of_any_length_keep_their_order(MAKE(clCreateCommandQueue, context, device, 0));
    the_end_of_a_burst_starts_with_nobody_waiting();
}

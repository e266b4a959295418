/* Work-items that watch volatile local memory take the rounds of a loop together. */
#include "check.h"

enum { ITEMS = 8, ROUNDS = 5 };

static const char *source =
    "kernel void share_out(global int *taken, int jobs) {\n"
    "    local int next;\n"
    "    next = 0;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    while (*(volatile local int *)&next < jobs) {\n"
    "        atomic_inc(&next);\n"
    "        taken[get_global_id(0)]++;\n"
    "    }\n"
    "}\n";

int main(void) {
    set_up();
    cl_kernel kernel = MAKE(clCreateKernel, built(source), "share_out");
    cl_int taken[ITEMS] = {0};
    cl_mem buffer = buffer_of(taken, sizeof taken);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clSetKernelArg(kernel, 1, 4, &(cl_int){ITEMS * ROUNDS}));
    size_t *size = XYZ(ITEMS, 1, 1);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, size, size, NO_EVENTS));
    read_buffer(buffer, taken, sizeof taken);
    /* The test for the last round races with the others' increments. */
    for (int i = 0; i < ITEMS; i++) TRUE(taken[i] == ROUNDS || taken[i] == ROUNDS + 1);
}

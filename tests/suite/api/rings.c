/* An index that wraps round a row stays in that row, also where a loop's rounds run side by side. */
#include "check.h"

enum { SIDE = 64 };

static const char *source =
    "kernel void sum_rows(global uint *sums, global const ushort *cells) {\n"
    "    int row = get_local_id(0);\n"
    "    uint sum = 0;\n"
    "    for (int i = 0; i < 64; i++) sum += cells[row * 64 + (i + row) % 64];\n"
    "    sums[row] = sum;\n"
    "}\n";

int main(void) {
    set_up();
    cl_ushort cells[SIDE * SIDE];
    cl_uint sums[SIDE] = {0}, want[SIDE] = {0};
    for (int i = 0; i < SIDE * SIDE; i++) want[i / SIDE] += cells[i] = i;

    cl_kernel kernel = MAKE(clCreateKernel, built(source), "sum_rows");
    cl_mem buffers[] = {buffer_of(sums, sizeof sums), buffer_of(cells, sizeof cells)};
    for (int i = 0; i < 2; i++) OK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(SIDE, 1, 1), XYZ(SIDE, 1, 1), NO_EVENTS));
    read_buffer(buffers[0], sums, sizeof sums);
    SAME_BYTES(sums, want);
}

/* Where OpenCL C leaves a value open, the rest of the kernel still runs, and every width gives the
 * same. It prints the conversions, for the caller to compare. */
#include "check.h"
#include <math.h>

enum { ITEMS = 64 };

static cl_long got[ITEMS];

static void run(const char *body) {
    float inputs[ITEMS], edges[] = {-1.5f, -200, 300, 7e4f, -7e4f, 3e9f, -3e9f, 5e9f, 1e19f, 3e19f, INFINITY, NAN};
    for (int i = 0; i < ITEMS; i++) inputs[i] = edges[i % 12], got[i] = -77;
    char source[512];
    sprintf(source, "kernel void k(global long *o, global float *x) { int i = get_global_id(0); %s; }", body);
    cl_kernel kernel = MAKE(clCreateKernel, built(source), "k");
    cl_mem buffers[] = {buffer_of(got, sizeof got), buffer_of(inputs, sizeof inputs)};
    for (int i = 0; i < 2; i++) OK(clSetKernelArg(kernel, i, sizeof(cl_mem), buffers + i));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(ITEMS, 1, 1), XYZ(ITEMS, 1, 1), NO_EVENTS));
    read_buffer(buffers[0], got, sizeof got);
}

int main(void) {
    set_up();
    const char *give_their_ids[] = {
        "o[i] = i; x[clamp((int)(100.0f / 0), 0, 9)] = 1",
        "float f = 300; o[i] = (i << 8 | (uchar)f) >> 8",
        "float f = INFINITY; o[i] = i + (f < 1000) * convert_int(f)",
        "int a = INT_MIN, b = -1; o[i] = i; x[a / b & 7] = 1",
        "int2 a = INT_MIN, b = (int2)(-1, 2); o[i] = i; x[(a / b).x & 7] = 1",
        "int a = INT_MIN, t = 0; for (int j = 0; j < 2; j++) t ^= (a + j) / (-1 - j); o[i] = i; x[t & 7] = 1",
        /* Each work-item sets one component, beside others that set the rest. */
        "((global long4 *)o)[i / 4][i % 4] = i",
        "global long4 *v = (global long4 *)o + i / 4; if (i % 4 == 0) v->zx = (long2)(i + 2, i);"
        "if (i % 2) *((global long *)v + i % 4) = i",
        "global long2 *v = (global long2 *)o + i / 2; v->x = i & ~1; if (i & 1) v->y = i",
        /* Variables are as aligned as they ask. */
        "local int l[64] __attribute__((aligned(1024))); int p[4] __attribute__((aligned(512)));"
        "volatile ulong at[] = {(ulong)l, (ulong)p}; l[63 - i] = p[i % 4] = i; barrier(CLK_LOCAL_MEM_FENCE);"
        "o[i] = ((local int *)(at[0] & -1024))[63 - i] + at[1] % 512",
    };
    for (int row = 0; row < 10; row++) {
        run(give_their_ids[row]);
        for (int i = 0; i < ITEMS; i++) EQUAL(got[i], i);
    }
    const char *types[] = {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"};
    for (int row = 0; row < 16; row++) {
        char body[64];
        sprintf(body, "o[i] = (%s)(x[i] * %s)", types[row / 2], row % 2 ? "1.1" : "1");
        run(body);
        for (int i = 0; i < 12; i++) printf("%llx%c", (long long)got[i], i < 11 ? ' ' : '\n');
    }
}

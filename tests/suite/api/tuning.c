/* A kernel runs for long enough to get rival builds, and its arguments change under them. */
#include "check.h"

enum { ITEMS = 4000, ROUNDS = 200 };

static const char *source =
    "kernel void scramble(global uint *state, uint divisor, uint launch, ulong rounds) {\n"
    "    uint x = state[get_global_id(0)] + launch;\n"
    "    for (ulong i = 0; i < rounds + x % 16; i++) x = x * 3 + x / divisor;\n"
    "    state[get_global_id(0)] = x;\n"
    "}\n";

static cl_kernel kernel;
static cl_mem buffer;
static cl_uint want[ITEMS], got[ITEMS], launches;

/* Launches the kernel until it has run for `milliseconds` by the device's clock. */
static void run_for(cl_ulong milliseconds, cl_uint divisor) {
    OK(clSetKernelArg(kernel, 1, 4, &divisor));
    for (cl_ulong spent = 0, count = 0; spent < milliseconds * 1000000 || count < 4; count++) {
        cl_event event;
        launches++;
        OK(clSetKernelArg(kernel, 2, 4, &launches));
        OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(ITEMS, 1, 1), NULL, 0, NULL, &event));
        read_buffer(buffer, got, sizeof got);
        spent += INFO(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END) -
                 INFO(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START);
        OK(clReleaseEvent(event));
        for (int item = launches % 7; item < ITEMS; item += 7) {
            cl_uint x = want[item] + launches;
            for (cl_ulong i = 0; i < ROUNDS + x % 16; i++) x = x * 3 + x / divisor;
            EQUAL(got[item], x);
        }
        memcpy(want, got, sizeof got);
    }
}

/* LLVM treats these differently where their operands are constants. */
static void results_stay_as_they_were_at_first(void) {
    cl_kernel steady = MAKE(clCreateKernel, built(
        "kernel void k(global uint *o, int large, int zero, int least, int minus_one, int rounds) {\n"
        "    uint i = get_global_id(0), x = i;\n"
        "    for (int round = 0; round < rounds; round++) x = x * x + round;\n"
        "    x += as_uint(large * 0.1f + i / 4000.0f) + (uchar)(100.0f / zero) + least % minus_one;\n"
        "    o[i] = x;\n"
        "}\n"), "k");
    cl_int values[] = {12347, 0, CL_INT_MIN, -1, 2000};
    for (int index = 0; index < 5; index++) OK(clSetKernelArg(steady, index + 1, 4, values + index));
    OK(clSetKernelArg(steady, 0, sizeof buffer, &buffer));
    for (int launch = 0; launch < 300; launch++) {
        OK(clEnqueueFillBuffer(queue, buffer, "", 1, 0, sizeof got, NO_EVENTS));
        OK(clEnqueueNDRangeKernel(queue, steady, 1, NULL, XYZ(ITEMS, 1, 1), NULL, NO_EVENTS));
        read_buffer(buffer, launch ? got : want, sizeof got);
        if (launch) SAME_BYTES(got, want);
    }
}

int main(void) {
    set_up();
    queue = MAKE(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
    kernel = MAKE(clCreateKernel, built(source), "scramble");
    for (int item = 0; item < ITEMS; item++) want[item] = item * 2654435761u;
    buffer = buffer_of(want, sizeof want);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clSetKernelArg(kernel, 3, 8, &(cl_ulong){ROUNDS}));
    run_for(70, 7);
    run_for(400, 9);
    run_for(0, 7);
    results_stay_as_they_were_at_first();
}

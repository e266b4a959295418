/* faults [stray] [alone]: memory runs out, and then a kernel traps or, with `stray`, writes out of
 * bounds. With `alone`, it has no event and nothing depends on it. */
#include "gpu.h"

static void memory_runs_out_and_comes_back(void) {
    cl_ulong most = INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    for (int round = 0; round < 2; round++) {
        cl_mem large = MAKE(clCreateBuffer, context, 0, most / 4 * 3, NULL);
        OK(clEnqueueWriteBuffer(queue, large, CL_TRUE, most / 4 * 3 - 1, 1, "x", NO_EVENTS));
        REFUSED(CL_MEM_OBJECT_ALLOCATION_FAILURE, clCreateBuffer, context, 0, most, NULL);
        TRUE(strstr(last_refusal, "not available"));
        OK(clReleaseMemObject(large));
    }
}

static void finishing_reports_it(cl_kernel faulty) {
    cl_mem buffer = buffer_of("abc", 4);
    SET(faulty, 0, buffer);
    OK(clEnqueueTask(queue, faulty, NO_EVENTS));
    EQUAL(clFinish(queue), CL_OUT_OF_RESOURCES);
    TRUE(strstr(last_refusal, "the GPU has failed"));
}

static void its_dependants_fail(cl_kernel faulty) {
    cl_command_queue other = MAKE(clCreateCommandQueue, context, device, 0);
    cl_command_queue on_cpu = MAKE(clCreateCommandQueue, context, cpu, 0);
    cl_mem buffer = buffer_of("abc", 4), apart = buffer_of("def", 4);
    SET(faulty, 0, buffer);
    cl_event gate = MAKE(clCreateUserEvent, context), events[3];
    OK(clEnqueueTask(queue, faulty, 1, &gate, events));
    OK(clEnqueueMarkerWithWaitList(other, 1, events, events + 1));
    OK(clEnqueueFillBuffer(on_cpu, apart, "x", 1, 0, 4, 1, events + 1, events + 2));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    for (int index = 2; index >= 0; index--) {
        EQUAL(clWaitForEvents(1, events + index), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        TRUE(INFO(cl_int, clGetEventInfo, events[index], CL_EVENT_COMMAND_EXECUTION_STATUS) < 0);
    }
    EQUAL(clFinish(queue), CL_OUT_OF_RESOURCES);
    TRUE(strstr(last_refusal, "the GPU has failed"));

    char text[4];
    EQUAL(clEnqueueReadBuffer(on_cpu, buffer, CL_TRUE, 0, 4, text, NO_EVENTS), CL_OUT_OF_RESOURCES);
    OK(clEnqueueReadBuffer(on_cpu, apart, CL_TRUE, 0, 4, text, NO_EVENTS));
    SAME_BYTES(text, "def");
}

int main(int count, char **words) {
    int is_stray = count > 1 && !strcmp(words[1], "stray"), is_alone = !strcmp(words[count - 1], "alone");
    set_up_gpu(0);
    memory_runs_out_and_comes_back();

    set_up_gpu(1);
    cl_kernel faulty = kernel_of(is_stray ? "kernel void k(global int *p) { p[1L << 40] = 1; }"
                                          : "kernel void k(global int *p) { __builtin_trap(); }");
    (is_alone ? finishing_reports_it : its_dependants_fail)(faulty);
}

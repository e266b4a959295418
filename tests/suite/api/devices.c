/* Sub-devices, and contexts and programs of several devices. The device has four compute units. */
#define _GNU_SOURCE
#include "check.h"

#define DEVICE_INFO(type, device, name) INFO(type, clGetDeviceInfo, device, name)
#define SCHEME(...) ((cl_device_partition_property[]){__VA_ARGS__, 0})

static cl_device_id halves[2];

static void parts_describe_themselves(void) {
    cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 3, 0, 0}, got[5];
    cl_device_id parts[2], third[3];
    cl_uint count;
    OK(clCreateSubDevices(device, counts, 2, parts, &count));
    EQUAL(count, 2);
    EQUAL(DEVICE_INFO(cl_uint, parts[1], CL_DEVICE_MAX_COMPUTE_UNITS), 3);
    EQUAL(DEVICE_INFO(cl_device_id, parts[1], CL_DEVICE_PARENT_DEVICE), device);
    OK(clGetDeviceInfo(parts[1], CL_DEVICE_PARTITION_TYPE, sizeof got, got, NULL));
    SAME_BYTES(got, counts);
    EQUAL(DEVICE_INFO(cl_device_partition_property, parts[0], CL_DEVICE_PARTITION_PROPERTIES), 0);

    OK(clCreateSubDevices(parts[1], SCHEME(CL_DEVICE_PARTITION_EQUALLY, 1), 3, third, &count));
    EQUAL(count, 3);
    OK(clRetainDevice(parts[1]));
    EQUAL(DEVICE_INFO(cl_uint, parts[1], CL_DEVICE_REFERENCE_COUNT), 2);
    OK(clReleaseDevice(parts[1]));
    OK(clReleaseDevice(parts[1]));
    cl_device_id parent = DEVICE_INFO(cl_device_id, third[2], CL_DEVICE_PARENT_DEVICE);
    EQUAL(DEVICE_INFO(cl_uint, parent, CL_DEVICE_MAX_COMPUTE_UNITS), 3);

    cl_uchar uuids[3][CL_UUID_SIZE_KHR];
    cl_device_id named[] = {device, third[0], third[1]};
    for (int i = 0; i < 3; i++)
        OK(clGetDeviceInfo(named[i], CL_DEVICE_UUID_KHR, sizeof uuids[i], uuids[i], NULL));
    for (int i = 0; i < 3; i++) TRUE(memcmp(uuids[i], uuids[(i + 1) % 3], sizeof uuids[i]));
}

static void affinity_domains_cover_the_device(void) {
    cl_device_partition_property *next = SCHEME(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
                                                CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE);
    cl_device_id parts[4];
    cl_uint count, units = 0;
    cl_ulong domains = DEVICE_INFO(cl_ulong, device, CL_DEVICE_PARTITION_AFFINITY_DOMAIN);
    cl_int code = clCreateSubDevices(device, next, 4, parts, &count);
    EQUAL(code, domains ? CL_SUCCESS : CL_DEVICE_PARTITION_FAILED);
    if (!domains) return;
    for (cl_uint i = 0; i < count; i++)
        units += DEVICE_INFO(cl_uint, parts[i], CL_DEVICE_MAX_COMPUTE_UNITS);
    EQUAL(units, 4);
    OK(clGetDeviceInfo(parts[0], CL_DEVICE_PARTITION_TYPE, 3 * sizeof *next, next, NULL));
    EQUAL(next[1], domains & -domains);
}

#define REFUSED_SCHEME(code, ...) \
    EQUAL(clCreateSubDevices(device, SCHEME(__VA_ARGS__), 2, halves, NULL), code)

static void bad_schemes(void) {
    REFUSED_SCHEME(CL_INVALID_VALUE, CL_DEVICE_PARTITION_EQUALLY, 1);
    REFUSED_SCHEME(CL_INVALID_VALUE, CL_DEVICE_PARTITION_EQUALLY);
    REFUSED_SCHEME(CL_INVALID_VALUE, CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, 3);
    REFUSED_SCHEME(CL_DEVICE_PARTITION_FAILED, CL_DEVICE_PARTITION_EQUALLY, 4);
    REFUSED_SCHEME(CL_INVALID_DEVICE_PARTITION_COUNT, CL_DEVICE_PARTITION_BY_COUNTS, 2, 3, 0);
    REFUSED_SCHEME(CL_INVALID_DEVICE_PARTITION_COUNT, CL_DEVICE_PARTITION_BY_COUNTS, 3, -1, 0);
}

static void note_cores(void *place) { sched_getaffinity(0, sizeof(cpu_set_t), *(void **)place); }

/* Neither the thread that waits nor the one that ran the command before may take the work. */
static void parts_keep_to_their_cores(void) {
    cpu_set_t all, cores[2], common;
    sched_getaffinity(0, sizeof all, &all);
    cl_context both = MAKE(clCreateContext, NULL, 2, halves, NULL, NULL);
    cl_event gate = MAKE(clCreateUserEvent, both), last = gate;
    for (int i = 0; i < 2; i++) {
        cl_command_queue on = MAKE(clCreateCommandQueue, both, halves[i], 0);
        void *place = &cores[i];
        cl_event after = last;
        OK(clEnqueueNativeKernel(on, note_cores, &place, sizeof place, 0, NULL, NULL, 1, &after,
                                 &last));
    }
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &last));
    CPU_AND(&common, &cores[0], &cores[1]);
    EQUAL(CPU_COUNT(&common), CPU_COUNT(&all) == 1);
    EQUAL(CPU_COUNT(&cores[0]) + CPU_COUNT(&cores[1]) - CPU_COUNT(&common), CPU_COUNT(&all));
}

static int result_on(cl_context owner, cl_device_id on, cl_program program, cl_int code) {
    int result = 0;
    cl_command_queue own = MAKE(clCreateCommandQueue, owner, on, 0);
    cl_kernel kernel = MAKE(clCreateKernel, program, "k");
    cl_mem out = MAKE(clCreateBuffer, owner, CL_MEM_USE_HOST_PTR, sizeof result, &result);
    OK(clSetKernelArg(kernel, 0, sizeof out, &out));
    EQUAL(clEnqueueTask(own, kernel, NO_EVENTS), code);
    OK(clFinish(own));
    OK(clReleaseKernel(kernel));
    return result;
}

static void each_device_has_its_own_build(void) {
    const char *source = "kernel void k(global int *out) { *out = N; }";
    cl_device_id listed[] = {halves[0], halves[1], halves[0], device};
    cl_context all = MAKE(clCreateContext, NULL, 4, listed, NULL, NULL);
    EQUAL(INFO(cl_uint, clGetContextInfo, all, CL_CONTEXT_NUM_DEVICES), 3);
    REFUSED(CL_INVALID_DEVICE, clCreateCommandQueue, context, halves[0], 0);

    cl_program program = MAKE(clCreateProgramWithSource, all, 1, &source, NULL);
    OK(clBuildProgram(program, 1, &halves[0], "-DN=1", NULL, NULL));
    EQUAL(INFO(cl_int, clGetProgramBuildInfo, program, halves[1], CL_PROGRAM_BUILD_STATUS),
          CL_BUILD_NONE);
    EQUAL(result_on(all, halves[1], program, CL_INVALID_PROGRAM_EXECUTABLE), 0);
    OK(clBuildProgram(program, 1, &device, "-DN=2", NULL, NULL));
    EQUAL(result_on(all, halves[0], program, CL_SUCCESS), 1);
    EQUAL(result_on(all, halves[1], program, CL_SUCCESS), 2);

    size_t sizes[3];
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL));
    EQUAL(sizes[1], 0);
    const unsigned char *binaries[] = {malloc(sizes[0]), NULL, malloc(sizes[2])};
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binaries, binaries, NULL));
    sizes[1] = sizes[0], binaries[1] = binaries[0];
    cl_device_id swapped[] = {halves[1], halves[0]};
    program = MAKE(clCreateProgramWithBinary, all, 2, swapped, sizes + 1, binaries + 1, NULL);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    EQUAL(result_on(all, halves[0], program, CL_SUCCESS), 2);
    EQUAL(result_on(all, halves[1], program, CL_SUCCESS), 1);
}

static void the_suggested_local_size_is_the_one_used(void) {
    __auto_type suggest = EXTENSION(clGetKernelSuggestedLocalWorkSizeKHR);
    cl_program program = built("kernel void k(global ulong *out) {"
                               "    for (int i = 0; i < 2; i++) out[i] = get_local_size(i);"
                               "}");
    cl_kernel kernel = MAKE(clCreateKernel, program, "k");
    size_t global[] = {12, 1000}, suggested[2], used[2] = {0};
    EQUAL(suggest(queue, kernel, 2, NULL, global, suggested), CL_INVALID_KERNEL_ARGS);
    cl_mem out = buffer_of(used, sizeof used);
    OK(clSetKernelArg(kernel, 0, sizeof out, &out));
    EQUAL(suggest(queue, kernel, 2, NULL, NULL, suggested), CL_INVALID_GLOBAL_WORK_SIZE);
    OK(suggest(queue, kernel, 2, NULL, global, suggested));
    OK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, NULL, NO_EVENTS));
    read_buffer(out, used, sizeof used);
    SAME_BYTES(used, suggested);
}

static void timers_and_profiling_share_a_clock(void) {
    cl_command_queue timed = MAKE(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
    cl_ulong before, host, after;
    cl_event event;
    OK(clGetDeviceAndHostTimer(device, &before, &host));
    OK(clEnqueueMarker(timed, &event));
    OK(clFinish(timed));
    OK(clGetHostTimer(device, &after));
    cl_ulong queued = INFO(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_QUEUED);
    TRUE(before == host && before <= queued && queued <= after);
}

int main(void) {
    setenv("HEDDLE_THREADS", "4", 1);
    set_up();
    parts_describe_themselves();
    affinity_domains_cover_the_device();
    bad_schemes();
    OK(clCreateSubDevices(device, SCHEME(CL_DEVICE_PARTITION_EQUALLY, 2), 2, halves, NULL));
    parts_keep_to_their_cores();
    each_device_has_its_own_build();
    the_suggested_local_size_is_the_one_used();
    timers_and_profiling_share_a_clock();
}

/* cl_khr_command_buffer, with mutable dispatch. */
#include "check.h"

/* The system's headers may have an earlier version of these, so they have names of their own. */
typedef cl_int (*Fill)(cl_command_buffer_khr, cl_command_queue, const cl_properties *, cl_mem,
                       const void *, size_t, size_t, size_t, cl_uint, const cl_sync_point_khr *,
                       cl_sync_point_khr *, cl_mutable_command_khr *);
typedef cl_int (*Copy)(cl_command_buffer_khr, cl_command_queue, const cl_properties *, cl_mem,
                       cl_mem, size_t, size_t, size_t, cl_uint, const cl_sync_point_khr *,
                       cl_sync_point_khr *, cl_mutable_command_khr *);
typedef cl_int (*Update)(cl_command_buffer_khr, cl_uint, const cl_uint *, const void **);
typedef struct {
    cl_mutable_command_khr command;
    cl_uint num_args, num_svm_args, num_exec_infos, work_dim;
    const cl_mutable_dispatch_arg_khr *args, *svm_args;
    const void *exec_infos;
    const size_t *offset, *global, *local;
} Config;
enum { RECORDING, EXECUTABLE, FINALIZED };

#define NAMED(type, name) ((type)clGetExtensionFunctionAddressForPlatform(platform, #name))
#define STATE(buffer) \
    INFO(cl_uint, EXTENSION(clGetCommandBufferInfoKHR), buffer, CL_COMMAND_BUFFER_STATE_KHR)
#define ARGUMENT(index, value) (&(cl_mutable_dispatch_arg_khr){index, sizeof(value), &(value)})

static cl_program program;

static cl_command_buffer_khr new_buffer(cl_command_buffer_flags_khr flags) {
    cl_command_buffer_properties_khr properties[] = {CL_COMMAND_BUFFER_FLAGS_KHR, flags, 0};
    return MAKE(EXTENSION(clCreateCommandBufferKHR), 1, &queue, properties);
}

/* A kernel that appends `digit` to each number of `numbers`. */
static cl_kernel appending(cl_mem numbers, int digit) {
    cl_kernel kernel = MAKE(clCreateKernel, program, "append");
    OK(clSetKernelArg(kernel, 0, sizeof numbers, &numbers));
    if (digit) OK(clSetKernelArg(kernel, 1, sizeof digit, &digit));
    return kernel;
}

static cl_int record(cl_command_buffer_khr buffer, cl_kernel kernel, size_t items,
                     const cl_properties *properties, cl_mutable_command_khr *handle) {
    return EXTENSION(clCommandNDRangeKernelKHR)(buffer, NULL, properties, kernel, 1, NULL, &items,
                                                NULL, 0, NULL, NULL, handle);
}

static cl_int replay(cl_command_buffer_khr buffer, cl_event after) {
    return EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, buffer, after != NULL,
                                                after ? &after : NULL, NULL);
}

static cl_int update(cl_command_buffer_khr buffer, cl_uint count, Config *configs) {
    const void *list[] = {configs, configs + 1};
    return NAMED(Update, clUpdateMutableCommandsKHR)(buffer, count, (cl_uint[]){0, 0}, list);
}

static void holds(cl_mem numbers, int first, int second) {
    int got[2];
    read_buffer(numbers, got, sizeof got);
    EQUAL(got[0], first);
    EQUAL(got[1], second);
}

static void commands_run_in_order_as_they_were_recorded(void) {
    cl_command_buffer_khr buffer = new_buffer(0);
    cl_mem numbers = buffer_of((int[]){0, 0}, 8);
    cl_kernel kernel = appending(numbers, 2);
    cl_sync_point_khr copied, unknown = 99;
    int one = 1, three = 3;
    Fill fill = NAMED(Fill, clCommandFillBufferKHR);
    OK(NAMED(Copy, clCommandCopyBufferKHR)(buffer, NULL, NULL, numbers, numbers, 0, 4, 4, 0, NULL,
                                           &copied, NULL));
    EQUAL(fill(buffer, NULL, NULL, numbers, &one, 4, 0, 4, 1, &unknown, NULL, NULL),
          CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
    EQUAL(fill(buffer, NULL, NULL, numbers, &one, 4, 0, 12, 0, NULL, NULL, NULL), CL_INVALID_VALUE);
    OK(fill(buffer, NULL, NULL, numbers, &one, 4, 0, 4, 1, &copied, NULL, NULL));
    OK(record(buffer, kernel, 2, NULL, NULL));
    OK(clSetKernelArg(kernel, 1, sizeof three, &three));
    OK(record(buffer, kernel, 1, NULL, NULL));
    EQUAL(record(buffer, appending(numbers, 0), 1, NULL, NULL), CL_INVALID_KERNEL_ARGS);
    EQUAL(replay(buffer, NULL), CL_INVALID_OPERATION);
    OK(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
    EQUAL(record(buffer, kernel, 1, NULL, NULL), CL_INVALID_OPERATION);
    OK(clReleaseKernel(kernel));
    holds(numbers, 0, 0);

    cl_event gate = MAKE(clCreateUserEvent, context);
    OK(replay(buffer, gate));
    OK(replay(buffer, NULL));
    OK(EXTENSION(clReleaseCommandBufferKHR)(buffer));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    holds(numbers, 123, 1232);
}

static void an_update_is_whole_and_spares_earlier_runs(void) {
    cl_command_buffer_khr buffer = new_buffer(CL_COMMAND_BUFFER_MUTABLE_KHR);
    cl_mem numbers = buffer_of((int[]){0, 0}, 8);
    cl_properties only_arguments[] = {CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR,
                                      CL_MUTABLE_DISPATCH_ARGUMENTS_KHR, 0};
    cl_mutable_command_khr first, second;
    int two = 2, three = 3, nine = 9;
    OK(record(buffer, appending(numbers, 1), 1, NULL, &first));
    OK(record(buffer, appending(numbers, 0), 1, only_arguments, &second));
    EQUAL(STATE(buffer), RECORDING);
    OK(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
    EQUAL(STATE(buffer), FINALIZED);
    EQUAL(replay(buffer, NULL), CL_INVALID_OPERATION);
    OK(update(buffer, 1, &(Config){second, 1, .args = ARGUMENT(1, two)}));
    EQUAL(STATE(buffer), EXECUTABLE);

    cl_event gate = MAKE(clCreateUserEvent, context);
    OK(replay(buffer, gate));
    Config refused[] = {{first, 1, .args = ARGUMENT(1, nine)}, {second, .global = XYZ(2, 1, 1)}};
    EQUAL(update(buffer, 2, refused), CL_INVALID_OPERATION);
    Config both[] = {{first, .offset = XYZ(1, 0, 0)}, {second, 1, .args = ARGUMENT(1, three)}};
    OK(update(buffer, 2, both));
    OK(replay(buffer, NULL));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    holds(numbers, 123, 1);
    EQUAL(INFO(size_t, EXTENSION(clGetMutableCommandInfoKHR), first,
               CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR), 1);
}

static void an_update_that_makes_arguments_overlap_gets_other_code(void) {
    cl_command_buffer_khr buffer = new_buffer(CL_COMMAND_BUFFER_MUTABLE_KHR);
    int *a = clSVMAlloc(context, 0, 8, 0), *b = clSVMAlloc(context, 0, 8, 0);
    cl_kernel kernel = MAKE(clCreateKernel, program, "two");
    cl_mutable_command_khr command;
    OK(clSetKernelArgSVMPointer(kernel, 0, a));
    OK(clSetKernelArgSVMPointer(kernel, 1, b));
    OK(record(buffer, kernel, 1, NULL, &command));
    OK(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
    for (int want = 1; want <= 2; want++) {
        OK(replay(buffer, NULL));
        OK(clFinish(queue));
        EQUAL(a[1], want);
        OK(update(buffer, 1, &(Config){command, .num_svm_args = 1, .svm_args = ARGUMENT(1, *a)}));
    }
}

int main(void) {
    set_up();
    program = built("kernel void append(global int *n, int digit) {"
                    "    n[get_global_id(0)] = n[get_global_id(0)] * 10 + digit;"
                    "}"
                    "kernel void two(global int *a, global int *b) { *a = 1; *b = 2; a[1] = *a; }");
    commands_run_in_order_as_they_were_recorded();
    an_update_is_whole_and_spares_earlier_runs();
    an_update_that_makes_arguments_overlap_gets_other_code();
}

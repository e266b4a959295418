/* Kernels: their arguments, their queries, and the ranges that they run over. */
#include "check.h"

#define ARG_INFO(type, kernel, index, name) INFO(type, clGetKernelArgInfo, kernel, index, name)

static const char *source =
    "kernel void add(global int *restrict sum, int step, local volatile float4 *unused) {\n"
    "    sum[get_global_id(0)] += step;\n"
    "}\n"
    "__attribute__((reqd_work_group_size(2, 1, 1))) kernel void pairs(global int *size) {\n"
    "    size[get_global_id(0)] = get_local_size(0);\n"
    "}\n";

static cl_int run(cl_kernel kernel, cl_uint sides, size_t *offset, size_t *global, size_t *local) {
    return clEnqueueNDRangeKernel(queue, kernel, sides, offset, global, local, NO_EVENTS);
}

static void arguments(cl_program program) {
    cl_int got[4] = {0};
    cl_mem buffer = buffer_of(got, sizeof got);
    cl_kernel kernel = MAKE(clCreateKernel, program, "add");
    EQUAL(clSetKernelArg(kernel, 3, 4, got), CL_INVALID_ARG_INDEX);
    EQUAL(clSetKernelArg(kernel, 0, 4, &buffer), CL_INVALID_ARG_SIZE);
    EQUAL(clSetKernelArg(kernel, 0, sizeof queue, &queue), CL_INVALID_MEM_OBJECT);
    EQUAL(clSetKernelArg(kernel, 1, 8, got), CL_INVALID_ARG_SIZE);
    TRUE(strstr(last_refusal, "argument 1 of add, step"));
    EQUAL(clSetKernelArg(kernel, 1, 4, NULL), CL_INVALID_ARG_VALUE);
    EQUAL(clSetKernelArg(kernel, 2, 16, got), CL_INVALID_ARG_VALUE);
    OK(clSetKernelArg(MAKE(clCloneKernel, kernel), 2, 0, NULL));

    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clSetKernelArg(kernel, 1, 4, &(cl_int){1}));
    EQUAL(run(kernel, 1, NULL, XYZ(4, 1, 1), NULL), CL_INVALID_KERNEL_ARGS);
    OK(clSetKernelArg(kernel, 2, SIZE_MAX, NULL));
    EQUAL(run(kernel, 1, NULL, XYZ(4, 1, 1), NULL), CL_OUT_OF_RESOURCES);
    OK(clSetKernelArg(kernel, 2, 16, NULL));

    cl_kernel clone = MAKE(clCloneKernel, kernel);
    OK(clSetKernelArg(clone, 1, 4, &(cl_int){10}));
    OK(run(kernel, 1, NULL, XYZ(3, 1, 1), NULL));
    OK(run(clone, 1, XYZ(2, 0, 0), XYZ(2, 1, 1), NULL));
    OK(run(clone, 2, NULL, XYZ(4, 0, 1), NULL));
    read_buffer(buffer, got, sizeof got);
    SAME_BYTES(got, ((cl_int[]){1, 1, 11, 10}));

    EQUAL(run(kernel, 4, NULL, XYZ(1, 1, 1), NULL), CL_INVALID_WORK_DIMENSION);
    EQUAL(run(kernel, 1, XYZ(SIZE_MAX, 0, 0), XYZ(2, 1, 1), NULL), CL_INVALID_GLOBAL_OFFSET);
    EQUAL(run(kernel, 2, NULL, XYZ(SIZE_MAX, 2, 1), NULL), CL_INVALID_GLOBAL_WORK_SIZE);
    EQUAL(run(kernel, 1, NULL, XYZ(4, 1, 1), XYZ(3, 1, 1)), CL_INVALID_WORK_GROUP_SIZE);
    EQUAL(run(kernel, 1, NULL, XYZ(4, 1, 1), XYZ(0, 1, 1)), CL_INVALID_WORK_GROUP_SIZE);
    EQUAL(run(kernel, 2, NULL, XYZ(128, 128, 1), XYZ(128, 128, 1)), CL_INVALID_WORK_GROUP_SIZE);
    EQUAL(run(kernel, 1, NULL, XYZ(8192, 1, 1), XYZ(8192, 1, 1)), CL_INVALID_WORK_ITEM_SIZE);

    /* A kernel does not keep its arguments alive. */
    OK(clReleaseMemObject(buffer));
    EQUAL(run(kernel, 1, NULL, XYZ(4, 1, 1), NULL), CL_INVALID_KERNEL_ARGS);
}

static void argument_queries(cl_program plain) {
    cl_kernel kernel = MAKE(clCreateKernel, plain, "add");
    EQUAL(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, NULL, NULL),
          CL_KERNEL_ARG_INFO_NOT_AVAILABLE);

    cl_program program = program_of(source);
    OK(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
    kernel = MAKE(clCreateKernel, program, "add");
    EQUAL(INFO(cl_uint, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS), 3);
    SAME_BYTES(TEXT(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_NAME), "step");
    SAME_BYTES(TEXT(clGetKernelArgInfo, kernel, 2, CL_KERNEL_ARG_TYPE_NAME), "float4*");
    EQUAL(ARG_INFO(cl_uint, kernel, 2, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
          CL_KERNEL_ARG_ADDRESS_LOCAL);
    EQUAL(ARG_INFO(cl_uint, kernel, 0, CL_KERNEL_ARG_ACCESS_QUALIFIER), CL_KERNEL_ARG_ACCESS_NONE);
    EQUAL(ARG_INFO(cl_ulong, kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER), CL_KERNEL_ARG_TYPE_RESTRICT);
    EQUAL(ARG_INFO(cl_ulong, kernel, 2, CL_KERNEL_ARG_TYPE_QUALIFIER), CL_KERNEL_ARG_TYPE_VOLATILE);
}

static void a_required_size(cl_program program) {
    cl_int got[4] = {0};
    cl_mem buffer = buffer_of(got, sizeof got);
    cl_kernel kernel = MAKE(clCreateKernel, program, "pairs");
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    EQUAL(run(kernel, 1, NULL, XYZ(4, 1, 1), XYZ(4, 1, 1)), CL_INVALID_WORK_GROUP_SIZE);
    EQUAL(run(kernel, 1, NULL, XYZ(3, 1, 1), NULL), CL_INVALID_WORK_GROUP_SIZE);
    EQUAL(clEnqueueTask(queue, kernel, NO_EVENTS), CL_INVALID_WORK_GROUP_SIZE);
    OK(run(kernel, 1, NULL, XYZ(4, 1, 1), NULL));
    read_buffer(buffer, got, sizeof got);
    SAME_BYTES(got, ((cl_int[]){2, 2, 2, 2}));
}

struct native_arguments {
    cl_int value;
    void *target;
};

static void store(void *given) {
    struct native_arguments *arguments = given;
    *(cl_int *)arguments->target = arguments->value;
}

static void a_native_kernel_gets_a_copy_of_its_arguments(void) {
    cl_int got = 0;
    cl_mem buffer = buffer_of(&got, 4);
    cl_event gate = MAKE(clCreateUserEvent, context);
    struct native_arguments arguments = {5, buffer};
    const void *place = &arguments.target, *outside = &arguments + 1;
    EQUAL(clEnqueueNativeKernel(queue, store, &arguments, sizeof arguments, 1, &buffer, &outside,
                                NO_EVENTS),
          CL_INVALID_VALUE);
    OK(clEnqueueNativeKernel(queue, store, &arguments, sizeof arguments, 1, &buffer, &place, 1,
                             &gate, NULL));
    arguments.value = 6;
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    read_buffer(buffer, &got, 4);
    EQUAL(got, 5);
}

int main(void) {
    set_up();
    cl_program program = built(source);
    arguments(program);
    argument_queries(program);
    a_required_size(program);
    a_native_kernel_gets_a_copy_of_its_arguments();
}

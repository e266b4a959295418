/* What the device and kernels say of sub-groups. */
#include "check.h"

#define ASK(kernel, ...) INFO(size_t, clGetKernelSubGroupInfo, kernel, NULL, __VA_ARGS__)
#define NO_INPUT 0, NULL

static const char *source =
    "kernel void plain(global int *out) { *out = get_num_sub_groups(); }\n"
    "kernel void sum(global int *out) { *out = work_group_reduce_add(1); }\n"
    "__attribute__((intel_reqd_sub_group_size(32), reqd_work_group_size(96, 1, 1)))\n"
    "kernel void wide(global int *out) { *out = get_max_sub_group_size(); }\n";

static void sizes(cl_kernel plain, cl_kernel wide) {
    size_t offered[5];
    OK(clGetDeviceInfo(device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof offered, offered, NULL));
    SAME_BYTES(offered, ((size_t[]){4, 8, 16, 32, 64}));

    EQUAL(ASK(plain, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 8, XYZ(3, 0, 0)), 16);
    EQUAL(ASK(plain, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 24, XYZ(7, 5, 2)), 5);
    EQUAL(ASK(plain, CL_KERNEL_MAX_NUM_SUB_GROUPS, NO_INPUT), 256);
    EQUAL(ASK(plain, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, NO_INPUT), 0);
    EQUAL(ASK(wide, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, NO_INPUT), 32);
    EQUAL(ASK(wide, CL_KERNEL_MAX_NUM_SUB_GROUPS, NO_INPUT), 3);
    const char *attributes = TEXT(clGetKernelInfo, wide, CL_KERNEL_ATTRIBUTES);
    TRUE(strstr(attributes, "intel_reqd_sub_group_size(32)"));
}

static void local_size_for(cl_kernel kernel, size_t count, size_t x, size_t y) {
    size_t got[2];
    OK(clGetKernelSubGroupInfo(kernel, device, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT,
                               sizeof count, &count, sizeof got, got, NULL));
    SAME_BYTES(got, ((size_t[]){x, y}));
}

static void refusals(cl_kernel kernel) {
    clGetKernelSubGroupInfoKHR_fn ask =
        clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelSubGroupInfoKHR");
    cl_kernel_sub_group_info name = CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE_KHR;
    size_t got;
    OK(ask(kernel, device, name, 8, XYZ(1, 1, 1), 8, &got, NULL));
    EQUAL(ask(kernel, device, name, 12, XYZ(1, 1, 1), 8, &got, NULL), CL_INVALID_VALUE);
    EQUAL(ask(kernel, device, name, 8, NULL, 8, &got, NULL), CL_INVALID_VALUE);
    EQUAL(ask(kernel, device, 0, 8, XYZ(1, 1, 1), 8, &got, NULL), CL_INVALID_VALUE);

    cl_program odd = program_of("__attribute__((intel_reqd_sub_group_size(7))) kernel void k() {}");
    EQUAL(clBuildProgram(odd, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
}

int main(void) {
    set_up();
    cl_program program = program_of(source);
    OK(clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
    cl_kernel plain = MAKE(clCreateKernel, program, "plain");
    cl_kernel sum = MAKE(clCreateKernel, program, "sum");
    cl_kernel wide = MAKE(clCreateKernel, program, "wide");

    sizes(plain, wide);
    local_size_for(plain, 3, 48, 1);
    local_size_for(plain, 257, 0, 0);
    local_size_for(plain, SIZE_MAX, 0, 0);
    local_size_for(wide, 3, 96, 1);
    local_size_for(wide, 2, 0, 0);
    refusals(plain);

    EQUAL(INFO(cl_ulong, clGetKernelWorkGroupInfo, plain, device, CL_KERNEL_LOCAL_MEM_SIZE), 0);
    EQUAL(INFO(cl_ulong, clGetKernelWorkGroupInfo, sum, device, CL_KERNEL_LOCAL_MEM_SIZE), 2048);
}

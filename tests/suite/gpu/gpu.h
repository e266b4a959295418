/* Set-up for the tests of the GPU. `device` and `queue` are the GPU's. */
#pragma once
#include "../api/check.h"

static cl_device_id cpu;

static inline void set_up_gpu(int with_cpu) {
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &cpu, NULL));
    cl_device_id both[] = {device, cpu};
    context = MAKE(clCreateContext, NULL, 1 + with_cpu, both, hear_refusal, last_refusal);
    queue = MAKE(clCreateCommandQueueWithProperties, context, device, NULL);
}

static inline cl_kernel kernel_of(const char *source) {
    cl_program program = program_of(source);
    if (clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL) != CL_SUCCESS) {
        fputs(TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG), stderr);
        exit(1);
    }
    return MAKE(clCreateKernel, program, "k");
}

#define SET(kernel, index, value) OK(clSetKernelArg(kernel, index, sizeof(value), &(value)))

// Comes before every program.

#pragma clang system_header

// Portable code is in SPIR's form, but programs are not for a SPIR consumer.
#undef __SPIR
#undef __SPIR__
#undef __SPIR64
#undef __SPIR64__

// Clang announces these only from OpenCL C 2.0 on, but a program that names no version gets 1.2.
// Their functions are declared wherever the macros are defined.
#if __OPENCL_C_VERSION__ < 200
#define cl_intel_required_subgroup_size 1
#define cl_khr_extended_bit_ops 1
#define cl_khr_integer_dot_product 1
#define cl_khr_subgroups 1
#define cl_khr_subgroup_ballot 1
#define cl_khr_subgroup_clustered_reduce 1
#define cl_khr_subgroup_extended_types 1
#define cl_khr_subgroup_non_uniform_arithmetic 1
#define cl_khr_subgroup_non_uniform_vote 1
#define cl_khr_subgroup_rotate 1
#define cl_khr_subgroup_shuffle 1
#define cl_khr_subgroup_shuffle_relative 1
#define __opencl_c_integer_dot_product_input_4x8bit 1
#define __opencl_c_integer_dot_product_input_4x8bit_packed 1
#endif

#define __OPENCL_VERSION__ 310

#include "opencl-c-base.h"

#define CL_VERSION_3_1 310
#ifdef __HEDDLE_OPENCL_C_3_1
#undef __OPENCL_C_VERSION__
#define __OPENCL_C_VERSION__ 310
#endif

#if __OPENCL_C_VERSION__ == 200
#define enqueue_kernel(...)                                                                        \
    _Pragma("GCC error \"enqueueing kernels from the device is not supported\"") 0
#endif

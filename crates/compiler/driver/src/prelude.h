// Comes before every program.

#pragma clang system_header

// Portable code is in SPIR's form, but programs are not for a SPIR consumer.
#undef __SPIR
#undef __SPIR__
#undef __SPIR64
#undef __SPIR64__

#define __OPENCL_VERSION__ 300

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

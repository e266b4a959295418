// Comes before every program.

#pragma clang system_header

// Portable code is in SPIR's form, but programs are not for a SPIR consumer.
#undef __SPIR
#undef __SPIR__
#undef __SPIR64
#undef __SPIR64__

#define __OPENCL_VERSION__ 300

#include "opencl-c-base.h"

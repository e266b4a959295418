/* Assertions and set-up for the tests of the API. A failed assertion ends the program. */
#pragma once
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_ENABLE_BETA_EXTENSIONS
#include <CL/opencl.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
/* What the context's callback last heard. */
static char last_refusal[1024];

static inline void expect(long long got, long long want, const char *what, int line) {
    if (got == want) return;
    fprintf(stderr, "line %d: %s is %lld, not %lld\nlast refusal: %s\n", line, what, got, want,
            last_refusal);
    exit(1);
}

#define EQUAL(got, want) expect((long long)(got), (long long)(want), #got, __LINE__)
#define TRUE(condition) EQUAL(!!(condition), 1)
#define OK(call) EQUAL(call, CL_SUCCESS)
#define SAME_BYTES(got, want) EQUAL(memcmp(got, want, sizeof(want)), 0)

/* These two are for calls whose last parameter is errcode_ret. */
#define MAKE(call, ...)                                \
    ({                                                 \
        cl_int code_ = 1;                              \
        __auto_type made_ = call(__VA_ARGS__, &code_); \
        expect(code_, CL_SUCCESS, #call, __LINE__);    \
        made_;                                         \
    })
#define REFUSED(want, call, ...)                 \
    do {                                         \
        cl_int code_ = 1;                        \
        TRUE(call(__VA_ARGS__, &code_) == NULL); \
        expect(code_, want, #call, __LINE__);    \
    } while (0)

/* The answer to a query, which must have exactly the size of `type`. */
#define INFO(type, call, ...)                                  \
    ({                                                         \
        type value_;                                           \
        size_t size_;                                          \
        OK(call(__VA_ARGS__, sizeof value_, &value_, &size_)); \
        EQUAL(size_, sizeof value_);                           \
        value_;                                                \
    })
#define INFO_SIZE(call, ...)                    \
    ({                                          \
        size_t size_ = 99;                      \
        OK(call(__VA_ARGS__, 0, NULL, &size_)); \
        size_;                                  \
    })
#define TEXT(call, ...)                                   \
    ({                                                    \
        static char text_[8192];                          \
        OK(call(__VA_ARGS__, sizeof text_, text_, NULL)); \
        text_;                                            \
    })

#define NO_EVENTS 0, NULL, NULL
#define XYZ(x, y, z) ((size_t[]){x, y, z})

static inline void hear_refusal(const char *sentence, const void *data, size_t size, void *into) {
    (void)data, (void)size;
    snprintf(into, sizeof last_refusal, "%s", sentence);
}

static inline void set_up(void) {
    OK(clGetPlatformIDs(1, &platform, NULL));
    EQUAL(strcmp(TEXT(clGetPlatformInfo, platform, CL_PLATFORM_NAME), "Heddle"), 0);
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    context = MAKE(clCreateContext, NULL, 1, &device, hear_refusal, last_refusal);
    queue = MAKE(clCreateCommandQueueWithProperties, context, device, NULL);
}

/* A function of an extension. */
#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name))

static inline cl_mem buffer_of(const void *data, size_t size) {
    return MAKE(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, size, (void *)data);
}

static inline void read_buffer(cl_mem buffer, void *into, size_t size) {
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, into, NO_EVENTS));
}

static inline cl_program program_of(const char *source) {
    return MAKE(clCreateProgramWithSource, context, 1, &source, NULL);
}

static inline cl_program built(const char *source) {
    cl_program program = program_of(source);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return program;
}

/* Callbacks may come from another thread, after the wait for their event has returned. */
static inline void await_count(atomic_int *counter, int count) {
    while (*counter < count) sched_yield();
}

/* Making queues, and every query of one. */
#include "check.h"

#define QUEUE_INFO(type, queue, name) INFO(type, clGetCommandQueueInfo, queue, name)

static void every_query(void) {
    EQUAL(QUEUE_INFO(cl_context, queue, CL_QUEUE_CONTEXT), context);
    EQUAL(QUEUE_INFO(cl_device_id, queue, CL_QUEUE_DEVICE), device);
    EQUAL(QUEUE_INFO(cl_command_queue_properties, queue, CL_QUEUE_PROPERTIES), 0);
    EQUAL(QUEUE_INFO(cl_command_queue, queue, CL_QUEUE_DEVICE_DEFAULT), NULL);
    EQUAL(clGetCommandQueueInfo(queue, CL_QUEUE_SIZE, 0, NULL, NULL), CL_INVALID_COMMAND_QUEUE);
    EQUAL(clGetCommandQueueInfo(queue, CL_MEM_SIZE, 0, NULL, NULL), CL_INVALID_VALUE);
}

static void only_the_application_counts(void) {
    cl_event event;
    OK(clEnqueueMarker(queue, &event));
    EQUAL(QUEUE_INFO(cl_uint, queue, CL_QUEUE_REFERENCE_COUNT), 1);
    OK(clRetainCommandQueue(queue));
    EQUAL(QUEUE_INFO(cl_uint, queue, CL_QUEUE_REFERENCE_COUNT), 2);
    OK(clReleaseCommandQueue(queue));
    EQUAL(QUEUE_INFO(cl_uint, queue, CL_QUEUE_REFERENCE_COUNT), 1);
}

static void only_the_answer_is_written(void) {
    char bytes[] = "............";
    EQUAL(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, 7, bytes, NULL), CL_INVALID_VALUE);
    SAME_BYTES(bytes, "............");
    OK(clGetCommandQueueInfo(queue, CL_QUEUE_REFERENCE_COUNT, 11, bytes + 1, NULL));
    SAME_BYTES(bytes, ".\1\0\0\0.......");
}

static void properties_come_back_as_given(void) {
    cl_command_queue_properties both =
        CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    cl_queue_properties given[] = {CL_QUEUE_PROPERTIES, both, 0}, got[3];
    cl_command_queue listed = MAKE(clCreateCommandQueueWithProperties, context, device, given);
    cl_command_queue empty = MAKE(clCreateCommandQueueWithProperties, context, device, given + 2);
    cl_command_queue old = MAKE(clCreateCommandQueue, context, device, both);
    OK(clGetCommandQueueInfo(listed, CL_QUEUE_PROPERTIES_ARRAY, sizeof got, got, NULL));
    SAME_BYTES(got, given);
    EQUAL(QUEUE_INFO(cl_queue_properties, empty, CL_QUEUE_PROPERTIES_ARRAY), 0);
    EQUAL(INFO_SIZE(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY), 0);
    EQUAL(INFO_SIZE(clGetCommandQueueInfo, old, CL_QUEUE_PROPERTIES_ARRAY), 0);
    EQUAL(QUEUE_INFO(cl_command_queue_properties, listed, CL_QUEUE_PROPERTIES), both);
    EQUAL(QUEUE_INFO(cl_command_queue_properties, old, CL_QUEUE_PROPERTIES), both);
}

#define REFUSED_LIST(code, ...)                                        \
    REFUSED(code, clCreateCommandQueueWithProperties, context, device, \
            ((cl_queue_properties[]){__VA_ARGS__, 0}))

static void bad_properties(void) {
    REFUSED(CL_INVALID_VALUE, clCreateCommandQueue, context, device, 1 << 20);
    REFUSED(CL_INVALID_DEVICE, clCreateCommandQueue, context, NULL, 0);
    REFUSED_LIST(CL_INVALID_VALUE, CL_QUEUE_PROPERTIES, 0, CL_QUEUE_PROPERTIES, 0);
    REFUSED_LIST(CL_INVALID_VALUE, CL_QUEUE_SIZE, 4096);
    REFUSED_LIST(CL_INVALID_VALUE, CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE);
    REFUSED_LIST(CL_INVALID_QUEUE_PROPERTIES, CL_QUEUE_PROPERTIES,
                 CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

int main(void) {
    set_up();
    every_query();
    only_the_application_counts();
    only_the_answer_is_written();
    properties_come_back_as_given();
    bad_properties();
}

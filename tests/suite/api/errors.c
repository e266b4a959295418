/* Handles, contexts, the sentences of refusals, and the features that are absent. */
#include "check.h"

static void null_and_wrong_kind_handles(void) {
    cl_mem buffer = buffer_of("abcd", 4);
    void *wrong = buffer;
    EQUAL(clRetainContext(wrong), CL_INVALID_CONTEXT);
    EQUAL(clRetainDevice(wrong), CL_INVALID_DEVICE);
    EQUAL(clFinish(wrong), CL_INVALID_COMMAND_QUEUE);
    EQUAL(clReleaseProgram(wrong), CL_INVALID_PROGRAM);
    EQUAL(clReleaseKernel(wrong), CL_INVALID_KERNEL);
    EQUAL(clReleaseEvent(wrong), CL_INVALID_EVENT);
    EQUAL(clReleaseSampler(wrong), CL_INVALID_SAMPLER);
    EQUAL(clReleaseMemObject((void *)queue), CL_INVALID_MEM_OBJECT);
    EQUAL(clEnqueueTask(queue, NULL, NO_EVENTS), CL_INVALID_KERNEL);
    EQUAL(clEnqueueMarkerWithWaitList(queue, 1, (cl_event[]){wrong}, NULL),
          CL_INVALID_EVENT_WAIT_LIST);
    EQUAL(INFO(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT), 1);
}

static void a_refusal_names_the_call_and_the_argument(void) {
    char byte;
    EQUAL(clEnqueueReadBuffer(queue, NULL, CL_TRUE, 0, 1, &byte, NO_EVENTS), CL_INVALID_MEM_OBJECT);
    TRUE(strstr(last_refusal, "clEnqueueReadBuffer: buffer is null"));
    REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, 0, NULL);
    TRUE(strstr(last_refusal, "clCreateBuffer: size is 0"));
}

static char order[3];
static void note_destruction(cl_context gone, void *letter) {
    (void)gone;
    strcat(order, letter);
}

static void contexts(void) {
    cl_context_properties ours = (cl_context_properties)platform, got[3];
    cl_context_properties given[] = {CL_CONTEXT_PLATFORM, ours, 0};
    cl_context_properties twice[] = {CL_CONTEXT_PLATFORM, ours, CL_CONTEXT_PLATFORM, ours, 0};
    REFUSED(CL_INVALID_PROPERTY, clCreateContext, twice, 1, &device, NULL, NULL);
    REFUSED(CL_INVALID_VALUE, clCreateContext, given, 1, &device, NULL, &device);
    REFUSED(CL_DEVICE_NOT_FOUND, clCreateContextFromType, given, CL_DEVICE_TYPE_GPU, NULL, NULL);

    cl_context other = MAKE(clCreateContextFromType, given, CL_DEVICE_TYPE_ALL, NULL, NULL);
    OK(clGetContextInfo(other, CL_CONTEXT_PROPERTIES, sizeof got, got, NULL));
    SAME_BYTES(got, given);
    cl_mem foreign = MAKE(clCreateBuffer, other, 0, 4, NULL);
    EQUAL(clEnqueueReadBuffer(queue, foreign, CL_TRUE, 0, 4, got, NO_EVENTS), CL_INVALID_CONTEXT);

    /* A buffer keeps its context alive, and can give the application a handle of it again. */
    OK(clSetContextDestructorCallback(other, note_destruction, "a"));
    OK(clSetContextDestructorCallback(other, note_destruction, "b"));
    OK(clReleaseContext(other));
    EQUAL(clReleaseContext(other), CL_INVALID_CONTEXT);
    OK(clRetainContext(INFO(cl_context, clGetMemObjectInfo, foreign, CL_MEM_CONTEXT)));
    OK(clReleaseMemObject(foreign));
    EQUAL(strlen(order), 0);
    OK(clReleaseContext(other));
    SAME_BYTES(order, "ba");
}

static void absent_features(void) {
    REFUSED(CL_INVALID_OPERATION, clCreatePipe, context, 0, 4, 4, NULL);
    REFUSED(CL_INVALID_CONTEXT, clCreatePipe, (void *)queue, 0, 4, 4, NULL);
    REFUSED(CL_INVALID_VALUE, clCreateProgramWithIL, context, "abcd", 4);
    REFUSED(CL_INVALID_CONTEXT, clCreateFromGLBuffer, context, 0, 1);
    TRUE(strstr(last_refusal, "clCreateFromGLBuffer: the device does not support"));
}

int main(void) {
    set_up();
    null_and_wrong_kind_handles();
    a_refusal_names_the_call_and_the_argument();
    contexts();
    absent_features();
}

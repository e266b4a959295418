/* Events: order, failure, callbacks and profiling. */
#include "check.h"

#define STATUS(event) INFO(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS)
#define TYPE(event) INFO(cl_command_type, clGetEventInfo, event, CL_EVENT_COMMAND_TYPE)

static atomic_int calls;
static void note_status(cl_event event, cl_int status, void *place) {
    (void)event;
    *(cl_int *)place = status;
    calls++;
}

static void a_user_event_holds_a_command_back(void) {
    cl_int got = 0, seen[3] = {-1, -1, -1};
    cl_event gate = MAKE(clCreateUserEvent, context), read;
    EQUAL(STATUS(gate), CL_SUBMITTED);
    EQUAL(TYPE(gate), CL_COMMAND_USER);
    EQUAL(INFO(cl_command_queue, clGetEventInfo, gate, CL_EVENT_COMMAND_QUEUE), NULL);

    OK(clEnqueueReadBuffer(queue, buffer_of(&(cl_int){7}, 4), CL_FALSE, 0, 4, &got, 1, &gate,
                           &read));
    EQUAL(TYPE(read), CL_COMMAND_READ_BUFFER);
    EQUAL(INFO(cl_command_queue, clGetEventInfo, read, CL_EVENT_COMMAND_QUEUE), queue);
    for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
        OK(clSetEventCallback(read, status, note_status, &seen[status]));
    TRUE(STATUS(read) > CL_RUNNING);
    EQUAL(got, 0);

    EQUAL(clSetUserEventStatus(read, CL_COMPLETE), CL_INVALID_EVENT);
    EQUAL(clSetUserEventStatus(gate, CL_RUNNING), CL_INVALID_VALUE);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EQUAL(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    OK(clWaitForEvents(1, &read));
    EQUAL(got, 7);
    await_count(&calls, 3);
    SAME_BYTES(seen, ((cl_int[]){CL_COMPLETE, CL_RUNNING, CL_SUBMITTED}));
}

static void failure_reaches_what_waits(void) {
    cl_int got = 0;
    cl_mem buffer = buffer_of(&(cl_int){7}, 4);
    cl_command_queue own = MAKE(clCreateCommandQueue, context, device, 0);
    cl_event gate = MAKE(clCreateUserEvent, context), marker;
    OK(clEnqueueMarkerWithWaitList(own, 1, &gate, &marker));
    OK(clSetUserEventStatus(gate, -1234));
    EQUAL(clWaitForEvents(1, &marker), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EQUAL(STATUS(gate), -1234);
    TRUE(STATUS(marker) < 0);
    EQUAL(clEnqueueReadBuffer(own, buffer, CL_TRUE, 0, 4, &got, 1, &gate, NULL),
          CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EQUAL(got, 0);
}

static void out_of_order_until_a_barrier(void) {
    cl_command_queue loose =
        MAKE(clCreateCommandQueue, context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_int got = 0;
    cl_mem buffer = buffer_of(&(cl_int){1}, 4);
    cl_event gate = MAKE(clCreateUserEvent, context), read;
    OK(clEnqueueFillBuffer(loose, buffer, &(cl_int){2}, 4, 0, 4, 1, &gate, NULL));
    OK(clEnqueueReadBuffer(loose, buffer, CL_TRUE, 0, 4, &got, NO_EVENTS));
    EQUAL(got, 1);
    OK(clEnqueueBarrier(loose));
    OK(clEnqueueReadBuffer(loose, buffer, CL_FALSE, 0, 4, &got, 0, NULL, &read));
    TRUE(STATUS(read) > CL_RUNNING);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(loose));
    EQUAL(got, 2);
}

static void bad_lists(void) {
    cl_context other = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
    cl_event events[] = {MAKE(clCreateUserEvent, context), MAKE(clCreateUserEvent, other)};
    EQUAL(clEnqueueBarrierWithWaitList(queue, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST);
    EQUAL(clEnqueueBarrierWithWaitList(queue, 0, events, NULL), CL_INVALID_EVENT_WAIT_LIST);
    EQUAL(clEnqueueBarrierWithWaitList(queue, 2, events, NULL), CL_INVALID_CONTEXT);
    EQUAL(clWaitForEvents(2, events), CL_INVALID_CONTEXT);
    EQUAL(clEnqueueWaitForEvents(queue, 0, NULL), CL_INVALID_VALUE);
    EQUAL(clEnqueueMarker(queue, NULL), CL_INVALID_VALUE);
    EQUAL(clSetEventCallback(events[0], CL_QUEUED, note_status, NULL), CL_INVALID_VALUE);
    OK(clFinish(queue));
}

static void times_are_in_order_on_the_host_clock(void) {
    cl_command_queue timed = MAKE(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
    cl_ulong earlier, end;
    cl_event events[2];
    OK(clGetHostTimer(device, &earlier));
    OK(clEnqueueFillBuffer(timed, buffer_of("abcd", 4), "x", 1, 0, 4, 0, NULL, &events[0]));
    OK(clEnqueueMarker(queue, &events[1]));
    OK(clWaitForEvents(2, events));
    OK(clGetHostTimer(device, &end));
    for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE;
         name++) {
        cl_ulong time = INFO(cl_ulong, clGetEventProfilingInfo, events[0], name);
        TRUE(earlier <= time && time <= end);
        earlier = time;
        EQUAL(clGetEventProfilingInfo(events[1], name, 0, NULL, NULL),
              CL_PROFILING_INFO_NOT_AVAILABLE);
    }
}

int main(void) {
    set_up();
    a_user_event_holds_a_command_back();
    failure_reaches_what_waits();
    out_of_order_until_a_barrier();
    bad_lists();
    times_are_in_order_on_the_host_clock();
}

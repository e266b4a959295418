/* Transfers of every shape, and commands that wait for the host or for each other. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gpu.h"

/* More than the staging ring holds, and no multiple of its slots. */
enum { BIG = (29 << 20) + 3 * 128 };

static cl_uchar *sent, *seen;
static cl_kernel bump;

static void the_gpu_comes_first_and_is_the_default(void) {
    cl_device_id found;
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &found, NULL));
    EQUAL(found, device);
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &found, NULL));
    EQUAL(found, device);
}

static void large_transfers_arrive_whole(cl_mem buffer) {
    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BIG, sent, NO_EVENTS));
    OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 1, BIG - 1, seen, NO_EVENTS));
    OK(clFinish(queue));
    EQUAL(memcmp(seen, sent + 1, BIG - 1), 0);

    size_t *none = XYZ(0, 0, 0), *box = XYZ(3001, 700, 5);
    memset(seen, 0, BIG);
    OK(clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, XYZ(7, 1, 0), none, box, 4000, 4000 * 800, 3500, 0, sent, NO_EVENTS));
    OK(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, XYZ(7, 1, 0), none, box, 4000, 4000 * 800, 3500, 0, seen, NO_EVENTS));
    for (int at = 0; at < 3500 * 700 * 5; at++) EQUAL(seen[at], at % 3500 < 3001 ? sent[at] : 0);
}

static void fills_repeat_any_pattern(cl_mem buffer) {
    for (size_t size = 1, bytes = 128 * 1601; size <= 128; size *= 2) {
        OK(clEnqueueFillBuffer(queue, buffer, "", 1, 0, bytes + 256, NO_EVENTS));
        OK(clEnqueueFillBuffer(queue, buffer, sent, size, size, bytes, NO_EVENTS));
        read_buffer(buffer, seen, bytes + 256);
        for (size_t at = 0; at < bytes + 256; at++)
            EQUAL(seen[at], at >= size && at < size + bytes ? sent[at % size] : 0);
    }
}

static void count(cl_event event, cl_int status, void *counter) {
    (void)event;
    if (status == CL_COMPLETE) ++*(atomic_int *)counter;
}

static void work_goes_on_with_nobody_waiting(cl_mem counter) {
    cl_command_queue other = MAKE(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
    cl_event gate = MAKE(clCreateUserEvent, context), events[21] = {gate};
    static atomic_int called;
    for (int turn = 0; turn < 20; turn++)
        OK(clEnqueueTask(turn % 2 ? other : queue, bump, 1, events + turn, events + turn + 1));
    OK(clSetEventCallback(events[20], CL_COMPLETE, count, &called));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    await_count(&called, 1);

    int value;
    read_buffer(counter, &value, sizeof value);
    EQUAL(value, 20);
    cl_ulong last = 0, now;
    for (int turn = 2; turn <= 20; turn += 2)
        for (int name = CL_PROFILING_COMMAND_START; name <= CL_PROFILING_COMMAND_END; name++) {
            cl_ulong time = INFO(cl_ulong, clGetEventProfilingInfo, events[turn], name);
            TRUE(time >= last);
            last = time;
        }
    OK(clGetHostTimer(device, &now));
    TRUE(last <= now);
}

static void a_failed_event_stops_only_its_dependants(cl_mem counter) {
    cl_event gate = MAKE(clCreateUserEvent, context), stopped;
    OK(clEnqueueTask(queue, bump, 1, &gate, &stopped));
    OK(clEnqueueTask(queue, bump, NO_EVENTS));
    OK(clSetUserEventStatus(gate, -1));
    EQUAL(clWaitForEvents(1, &stopped), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    int value;
    read_buffer(counter, &value, sizeof value);
    EQUAL(value, 21);
}

static void *finish_and_read_elsewhere(void *slow) {
    cl_command_queue own = MAKE(clCreateCommandQueue, context, device, 0);
    cl_kernel kernel = MAKE(clCloneKernel, slow);
    cl_mem counter = buffer_of("\0\0\0", 4);
    SET(kernel, 0, counter);
    for (int round = 1, value; round <= 3; round++) {
        OK(clEnqueueTask(own, kernel, NO_EVENTS));
        OK(clFinish(own));
        read_buffer(counter, &value, sizeof value);
        EQUAL(value, round * 20000);
    }
    return NULL;
}

static void any_number_of_threads_can_finish_at_once(void) {
    cl_kernel slow = kernel_of("kernel void k(volatile global int *n) { for (int i = 0; i < 20000; i++) ++*n; }");
    pthread_t threads[100];
    for (int index = 0; index < 100; index++) pthread_create(threads + index, NULL, finish_and_read_elsewhere, slow);
    for (int index = 0; index < 100; index++) pthread_join(threads[index], NULL);
}

static void the_child_of_a_fork_is_refused(cl_mem counter) {
    int value, status;
    pid_t child = fork();
    if (child == 0) _exit(clEnqueueReadBuffer(queue, counter, CL_TRUE, 0, 4, &value, NO_EVENTS) != CL_OUT_OF_RESOURCES);
    waitpid(child, &status, 0);
    EQUAL(status, 0);
}

int main(void) {
    set_up_gpu(0);
    sent = malloc(BIG), seen = malloc(BIG);
    for (int at = 0; at < BIG; at++) sent[at] = (at * 2654435761u) >> 19;
    sent[1] = 1;
    cl_mem buffer = MAKE(clCreateBuffer, context, 0, BIG, NULL), counter = buffer_of("\0\0\0", 4);
    bump = kernel_of("kernel void k(global int *counter) { ++*counter; }");
    SET(bump, 0, counter);

    the_gpu_comes_first_and_is_the_default();
    large_transfers_arrive_whole(buffer);
    fills_repeat_any_pattern(buffer);
    work_goes_on_with_nobody_waiting(counter);
    a_failed_event_stops_only_its_dependants(counter);
    any_number_of_threads_can_finish_at_once();
    the_child_of_a_fork_is_refused(counter);
    OK(clEnqueueTask(queue, bump, NO_EVENTS));
}

/* Further cases for events, callbacks, threads and memory use. */
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include "hazard.h"
#include <malloc.h>

enum { CHAIN = 200000 };
static const char *counting = "kernel void k(global int *n) { ++*n; }";

static cl_command_queue unordered_queue(void) {
    cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    return MAKE(clCreateCommandQueueWithProperties, context, device, properties);
}

static cl_kernel counter(cl_mem *m) {
    cl_kernel k = kernel_of(counting);
    ARG(k, 0, *m = copy_of(&(int){0}, 4));
    return k;
}

static int count_in(cl_mem m) {
    int n;
    fetch(m, &n, 4);
    return n;
}

/* Launches that alternate between two queues, each waiting for the one before. Returns the last. */
static cl_event chain_behind(cl_event gate, cl_kernel k) {
    cl_command_queue queues[] = {queue, unordered_queue()};
    cl_event last = gate, next;
    CHECK(clRetainEvent(gate));
    for (int i = 0; i < CHAIN; i++, last = next) {
        CHECK(clEnqueueNDRangeKernel(queues[i % 2], k, 1, NULL, &(size_t){1}, NULL, 1, &last, &next));
        CHECK(clReleaseEvent(last));
    }
    return last;
}

static void *run_chain(void *status) {
    cl_mem m;
    cl_event gate = MAKE(clCreateUserEvent, context), last = chain_behind(gate, counter(&m));
    CHECK(clSetUserEventStatus(gate, (intptr_t)status));
    EQUAL(clWaitForEvents(1, &last), status ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS);
    CHECK(clReleaseEvent(last));
    EQUAL(count_in(m), status ? 0 : CHAIN);
    return NULL;
}

/* A long chain of events across queues completes, or fails, on a small stack. */
static void chain_of_events(void) { setup(); on_small_stack(run_chain, (void *)CL_COMPLETE); }
static void chain_of_failures(void) { setup(); on_small_stack(run_chain, (void *)-5); }

/* A chain that never starts can be released, and does not hold up exit. */
static void chain_abandoned(void) {
    setup();
    cl_mem m;
    cl_event gate = MAKE(clCreateUserEvent, context), last = chain_behind(gate, counter(&m));
    EQUAL(status_of(last), CL_SUBMITTED);
    CHECK(clReleaseEvent(last));
    CHECK(clReleaseEvent(gate));
    CHECK(clReleaseCommandQueue(queue));
}

/* Each callback enqueues the command, or completes the user event, whose callback comes next. */
static atomic_int links;
static void enqueue_next(cl_event e, cl_int status, void *k) {
    CHECK(status);
    if (e) CHECK(clReleaseEvent(e));
    if (++links == CHAIN) return;
    CHECK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &(size_t){1}, NULL, 0, NULL, &e));
    CHECK(clSetEventCallback(e, CL_COMPLETE, enqueue_next, k));
}
static void complete_next(cl_event e, cl_int status, void *unused) {
    CHECK(status);
    if (e) CHECK(clReleaseEvent(e));
    if (++links == 2 * CHAIN) return;
    e = MAKE(clCreateUserEvent, context);
    CHECK(clSetEventCallback(e, CL_COMPLETE, complete_next, unused));
    CHECK(clSetUserEventStatus(e, CL_COMPLETE));
}
static void *start_callbacks(void *k) {
    enqueue_next(NULL, CL_COMPLETE, k);
    await_count(&links, CHAIN, "callbacks that enqueue");
    complete_next(NULL, CL_COMPLETE, NULL);
    await_count(&links, 2 * CHAIN, "callbacks that complete events");
    return NULL;
}
static void chain_of_callbacks(void) {
    setup();
    cl_mem m;
    on_small_stack(start_callbacks, counter(&m));
    EQUAL(count_in(m), CHAIN - 1);
}

/* A callback may build a program, and block on the queue that called it. */
static void block_in_callback(cl_event e, cl_int status, void *m) {
    CHECK(status ?: clReleaseEvent(e));
    EQUAL(answer(program_of("kernel void k(global int *o) { *o = 6; }"), NULL), 6);
    links = count_in(m);
}
static void callback_blocks(void) {
    setup();
    cl_mem m;
    cl_event gate = MAKE(clCreateUserEvent, context), e;
    CHECK(clEnqueueNDRangeKernel(queue, counter(&m), 1, NULL, &(size_t){1}, NULL, 1, &gate, &e));
    CHECK(clSetEventCallback(e, CL_COMPLETE, block_in_callback, m));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    await_count(&links, 1, "a callback that blocks");
}

/* Work finishes for a program that polls and never flushes. */
static void poll_without_flush(void) {
    setup();
    uint got[BUSY_ITEMS];
    cl_mem m;
    cl_event read;
    launch(busy_kernel(&m), BUSY_ITEMS, 1);
    CHECK(clEnqueueReadBuffer(queue, m, CL_FALSE, 0, sizeof got, got, 0, NULL, &read));
    deadline(30, "polling");
    while (status_of(read) != CL_COMPLETE) usleep(1000);
    EACH(got, BUSY_ITEMS, churn(i));
}

/* Every work-item runs once while a kernel's cost swings, and lies in any part of the grid. */
static void uneven_costs(void) {
    enum { X = 200, Y = 7, Z = 3, ROUNDS = 200 };
    static uint got[X * Y * Z], want[X * Y * Z];
    setup();
    cl_kernel k = kernel_of(SOURCE(kernel void k(global uint *io, uint from, uint steps) {
        uint i = (get_global_id(2) * 7 + get_global_id(1)) * 200 + get_global_id(0), x = io[i] + 1;
        if (i - from < 300) while (steps--) x = (x ^ x >> 7) * 2654435761u;
        io[i] = x;
    }));
    cl_mem m = copy_of(got, sizeof got);
    ARG(k, 0, m);
    for (uint round = 0; round < ROUNDS; round++) {
        uint from = round * 997 % COUNT(got), steps = round % 25 ? 0 : 5000;
        ARG(k, 1, from);
        ARG(k, 2, steps);
        CHECK(clEnqueueNDRangeKernel(queue, k, 3, NULL, (size_t[]){X, Y, Z}, NULL, 0, NULL, NULL));
        if (round % 3) CHECK(clFinish(queue));
        for (uint i = 0; i < COUNT(want); i++) {
            want[i]++;
            for (uint s = 0; i - from < 300 && s < steps; s++) want[i] = (want[i] ^ want[i] >> 7) * 2654435761u;
        }
    }
    fetch(m, got, sizeof got);
    EACH(got, COUNT(got), want[i]);
}

/* One kernel stays right through more local sizes, offsets and aliasing than it has variants for. */
static void many_variants(void) {
    setup();
    cl_kernel k = kernel_of(SOURCE(kernel void k(global uint *a, global uint *b) {
        size_t i = get_global_id(0) - get_global_offset(0);
        a[i] = get_local_id(0);
        b[i] = (get_global_id(0) >> 28) * 100;
        a[i] += get_local_size(0) * 10000;
    }));
    uint got[48] = {0};
    cl_mem a = copy_of(got, sizeof got), b = copy_of(got, sizeof got);
    size_t offsets[] = {0, 5, 1ul << 33};
    ARG(k, 0, a);
    for (size_t n = 0; n < 48; n++) {
        size_t local = n / 6 + 1, global = local * 6, offset = offsets[n % 3];
        ARG(k, 1, n % 2 ? a : b);
        CHECK(clEnqueueNDRangeKernel(queue, k, 1, &offset, &global, &local, 0, NULL, NULL));
        fetch(a, got, sizeof got);
        EACH(got, global, (n % 2 ? (offset >> 28) * 100 : i % local) + local * 10000);
    }
}

/* Too much local or private memory is refused, and the queue goes on working. */
static void too_much_memory(void) {
    setup();
    cl_mem m = copy_of(&(int){3}, 4);
    cl_kernel k = kernel_of("kernel void k(global int *o, local int *t) { t[*o] = 1; *o = t[3]; }");
    ARG(k, 0, m);
    size_t one = 1, limit = DEVICE_INFO(cl_ulong, CL_DEVICE_LOCAL_MEM_SIZE), sizes[] = {limit + 1, SIZE_MAX};
    for (uint i = 0; i < COUNT(sizes); i++) {
        CHECK(clSetKernelArg(k, 1, sizes[i], NULL));
        EQUAL(clEnqueueNDRangeKernel(queue, k, 1, NULL, &one, &one, 0, NULL, NULL), CL_OUT_OF_RESOURCES);
    }
    cl_kernel huge = kernel_of("kernel void k(global int *o) { int own[1 << 29]; own[o[0]] = 1; *o = own[o[1]]; }");
    ARG(huge, 0, m);
    EQUAL(clEnqueueNDRangeKernel(queue, huge, 1, NULL, &one, &one, 0, NULL, NULL), CL_OUT_OF_RESOURCES);
    CHECK(clSetKernelArg(k, 1, limit, NULL));
    launch(k, 1, 1);
    EQUAL(count_in(m), 1);
}

static long mapping_count(void) {
    long lines = 0;
    FILE *f = fopen("/proc/self/maps", "r");
    for (int c; (c = getc(f)) != EOF;) lines += c == '\n';
    fclose(f);
    return lines;
}

/* Threads that ran kernels leave no stacks behind. */
static void *launch_once(void *k) { launch(k, 1, 1); CHECK(clFinish(queue)); return NULL; }
static void leak_threads(void) {
    setup();
    cl_mem m;
    cl_kernel k = counter(&m);
    long before = mapping_count();
    for (int i = 0; i < 1000; i++) on_small_stack(launch_once, k);
    EQUAL(count_in(m), 1000);
    EXPECT(mapping_count() - before < 500, "%ld more mappings", mapping_count() - before);
}

/* Released buffers, and the events of a queue that is never finished, give their memory back. */
static void leak_buffers_and_events(void) {
    setup();
    cl_command_queue unordered = unordered_queue();
    long before = resident_kb();
    for (size_t i = 0; i < 60; i++) {
        size_t size = (1 + i % 30) << 20;
        cl_mem m = MAKE(clCreateBuffer, context, 0, size, NULL);
        CHECK(clEnqueueFillBuffer(queue, m, &i, sizeof i, 0, size, 0, NULL, NULL));
        CHECK(clReleaseMemObject(m));
        CHECK(clFinish(queue));
    }
    cl_mem m = copy_of(&(int){0}, 4);
    for (int i = 0; i < 1000000; i++) CHECK(clEnqueueWriteBuffer(unordered, m, CL_TRUE, 0, 4, &i, 0, NULL, NULL));
    EXPECT(resident_kb() - before < 100 << 10, "RSS grew by %ld KB", resident_kb() - before);
}

/* A callback releases the event that another thread is waiting for. Freed memory is scribbled on. */
static void release_own_event(cl_event event, cl_int status, void *unused) {
    (void)status, (void)unused;
    CHECK(clReleaseEvent(event));
}
static void *complete_soon(void *gate) {
    sleep(1);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}
static void released_during_wait(void) {
    pthread_t thread;
    cl_event marker;
    mallopt(M_PERTURB, 0xa5);
    setup();
    cl_event gate = MAKE(clCreateUserEvent, context);
    CHECK(clEnqueueWaitForEvents(queue, 1, &gate));
    CHECK(clEnqueueMarker(queue, &marker));
    EXPECT(status_of(marker) > CL_COMPLETE, "the marker did not wait for the gate");
    CHECK(clSetEventCallback(marker, CL_COMPLETE, release_own_event, NULL));
    CHECK(pthread_create(&thread, NULL, complete_soon, gate));
    deadline(60, "a wait for an event that its callback releases");
    cl_int waited = clWaitForEvents(1, &marker);
    CHECK(pthread_join(thread, NULL));
    CHECK(waited);
}

int main(int argc, char **argv) {
    static const struct hazard cases[] = {
        CASE(chain_of_events), CASE(chain_of_failures), CASE(chain_abandoned), CASE(chain_of_callbacks),
        CASE(callback_blocks), CASE(poll_without_flush), CASE(uneven_costs), CASE(many_variants),
        CASE(too_much_memory), CASE(leak_threads), CASE(leak_buffers_and_events),
        CASE(released_during_wait),
    };
    return dispatch(cases, COUNT(cases), argc > 1 ? argv[1] : NULL);
}

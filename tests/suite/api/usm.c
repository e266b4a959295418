/* cl_intel_unified_shared_memory. */
#include <pthread.h>
#include <unistd.h>

#include "check.h"

#define ALLOCATION(type, pointer, name) \
    INFO(type, EXTENSION(clGetMemAllocInfoINTEL), context, pointer, CL_MEM_ALLOC_##name##_INTEL)
#define FLAGS(bits) ((cl_mem_properties_intel[]){CL_MEM_ALLOC_FLAGS_INTEL, bits, 0})

enum { COUNT = 1000, BYTES = COUNT * sizeof(int) };

static void *shared(size_t size) {
    return MAKE(EXTENSION(clSharedMemAllocINTEL), context, device, NULL, size, 0);
}

static void allocations_describe_themselves(void) {
    cl_ulong on_host = CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
    struct { char *start; cl_uint type; cl_device_id device; cl_ulong flags; } all[] = {
        {MAKE(EXTENSION(clHostMemAllocINTEL), context, NULL, 100, 0), CL_MEM_TYPE_HOST_INTEL, 0, 0},
        {MAKE(EXTENSION(clDeviceMemAllocINTEL), context, device, FLAGS(0), 100, 128),
         CL_MEM_TYPE_DEVICE_INTEL, device, 0},
        {MAKE(EXTENSION(clSharedMemAllocINTEL), context, NULL, FLAGS(on_host), 100, 4),
         CL_MEM_TYPE_SHARED_INTEL, NULL, on_host},
    };
    for (int i = 0; i < 3; i++) {
        char *last = all[i].start + 99;
        EQUAL((uintptr_t)all[i].start % 128, 0);
        EQUAL(ALLOCATION(cl_uint, last, TYPE), all[i].type);
        EQUAL(ALLOCATION(void *, last, BASE_PTR), all[i].start);
        EQUAL(ALLOCATION(size_t, last, SIZE), 100);
        EQUAL(ALLOCATION(cl_device_id, last, DEVICE), all[i].device);
        EQUAL(ALLOCATION(cl_ulong, last, FLAGS), all[i].flags);
        EQUAL(ALLOCATION(cl_uint, last + 1, TYPE), CL_MEM_TYPE_UNKNOWN_INTEL);
        EQUAL(EXTENSION(clMemFreeINTEL)(context, last), CL_INVALID_VALUE);
        OK(EXTENSION(clMemFreeINTEL)(context, all[i].start));
        EQUAL(EXTENSION(clMemFreeINTEL)(context, all[i].start), CL_INVALID_VALUE);
        EQUAL(ALLOCATION(void *, last, BASE_PTR), NULL);
    }
    OK(EXTENSION(clMemBlockingFreeINTEL)(context, NULL));
    EQUAL(INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL), 15);
}

static void bad_requests(void) {
    __auto_type on_host = EXTENSION(clHostMemAllocINTEL);
    cl_ulong here = CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
    cl_ulong both = here | CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL;
    REFUSED(CL_INVALID_CONTEXT, on_host, NULL, NULL, 8, 0);
    REFUSED(CL_INVALID_BUFFER_SIZE, on_host, context, NULL, 0, 0);
    REFUSED(CL_INVALID_BUFFER_SIZE, on_host, context, NULL, SIZE_MAX, 0);
    REFUSED(CL_INVALID_VALUE, on_host, context, NULL, 8, 3);
    REFUSED(CL_INVALID_VALUE, on_host, context, NULL, 8, 256);
    REFUSED(CL_INVALID_PROPERTY, on_host, context, FLAGS(here), 8, 0);
    REFUSED(CL_INVALID_PROPERTY, EXTENSION(clSharedMemAllocINTEL), context, NULL, FLAGS(both), 8, 0);
    REFUSED(CL_INVALID_DEVICE, EXTENSION(clDeviceMemAllocINTEL), context, NULL, NULL, 8, 0);

    char *bytes = shared(8);
    __auto_type copy = EXTENSION(clEnqueueMemcpyINTEL);
    EQUAL(copy(queue, CL_TRUE, bytes, NULL, 4, NO_EVENTS), CL_INVALID_VALUE);
    EQUAL(copy(queue, CL_TRUE, bytes, bytes + 3, 4, NO_EVENTS), CL_MEM_COPY_OVERLAP);
    EQUAL(EXTENSION(clEnqueueMemFillINTEL)(queue, bytes, "ab", 2, 10, NO_EVENTS), CL_INVALID_VALUE);
    EQUAL(EXTENSION(clEnqueueMemFillINTEL)(queue, bytes, "abc", 3, 6, NO_EVENTS), CL_INVALID_VALUE);
    EQUAL(EXTENSION(clEnqueueMigrateMemINTEL)(queue, bytes, 8, 64, NO_EVENTS), CL_INVALID_VALUE);
}

static void has_type(cl_event event, cl_command_type type) {
    EQUAL(INFO(cl_command_type, clGetEventInfo, event, CL_EVENT_COMMAND_TYPE), type);
}

static void data_goes_through_kernels(void) {
    cl_program program = built("kernel void add(global int *to, global ulong *table, int n) {"
                               "    int i = get_global_id(0);"
                               "    for (int k = 0; k < n; k++) to[i] += ((global int *)table[k])[i];"
                               "}");
    cl_kernel kernel = MAKE(clCreateKernel, program, "add");
    int *sums = MAKE(EXTENSION(clDeviceMemAllocINTEL), context, device, NULL, BYTES, 0);
    int **table = MAKE(EXTENSION(clHostMemAllocINTEL), context, NULL, 2 * sizeof *table, 0);
    int system[COUNT], got[COUNT], seven = 7, two = 2;
    table[0] = shared(BYTES), table[1] = system;
    for (int i = 0; i < COUNT; i++) system[i] = i;

    cl_event events[4];
    OK(EXTENSION(clEnqueueMemFillINTEL)(queue, sums, &seven, sizeof seven, BYTES, 0, NULL, events));
    OK(EXTENSION(clEnqueueMemsetINTEL)(queue, table[0], 1, BYTES, NO_EVENTS));
    OK(EXTENSION(clEnqueueMigrateMemINTEL)(queue, table[0], BYTES, 0, 0, NULL, events + 1));
    OK(EXTENSION(clEnqueueMemAdviseINTEL)(queue, table[0], BYTES, 0, 0, NULL, events + 2));
    OK(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, sums + 1));
    OK(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 1, table));
    EQUAL(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 2, table), CL_INVALID_ARG_VALUE);
    OK(clSetKernelArg(kernel, 2, sizeof two, &two));
    cl_bool yes = CL_TRUE;
    OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, 4, &yes));
    OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, sizeof *table, table));
    EQUAL(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, 3, table), CL_INVALID_VALUE);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT - 1}, NULL, NO_EVENTS));
    OK(EXTENSION(clEnqueueMemcpyINTEL)(queue, CL_TRUE, got, sums, BYTES, 0, NULL, events + 3));

    EQUAL(got[0], 7);
    for (int i = 1; i < COUNT; i++) EQUAL(got[i], 7 + 0x01010101 + i - 1);
    has_type(events[0], CL_COMMAND_MEMFILL_INTEL);
    has_type(events[1], CL_COMMAND_MIGRATEMEM_INTEL);
    has_type(events[2], CL_COMMAND_MEMADVISE_INTEL);
    has_type(events[3], CL_COMMAND_MEMCPY_INTEL);
}

static void *open_later(void *gate) {
    usleep(20000);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

static void a_blocking_free_waits_even_for_a_released_queue(cl_command_queue_properties order) {
    cl_command_queue brief = MAKE(clCreateCommandQueue, context, device, order);
    cl_event gate = MAKE(clCreateUserEvent, context);
    char *text = strcpy(shared(5), "text"), got[5] = "";
    OK(EXTENSION(clEnqueueMemcpyINTEL)(brief, CL_FALSE, got, text, 5, 1, &gate, NULL));
    OK(clReleaseCommandQueue(brief));
    for (int i = 0; i < 20; i++)
        OK(clReleaseCommandQueue(MAKE(clCreateCommandQueue, context, device, 0)));
    pthread_t opener;
    pthread_create(&opener, NULL, open_later, gate);
    OK(EXTENSION(clMemBlockingFreeINTEL)(context, text));
    SAME_BYTES(got, "text");
    pthread_join(opener, NULL);
}

static void note_destroyed(cl_context gone, void *flag) { *(int *)flag = gone != NULL; }

static void an_allocation_keeps_its_context(void) {
    cl_context other = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
    void *pointer = MAKE(EXTENSION(clHostMemAllocINTEL), other, NULL, 8, 0);
    int is_destroyed = 0;
    EQUAL(ALLOCATION(cl_uint, pointer, TYPE), CL_MEM_TYPE_UNKNOWN_INTEL);
    OK(clSetContextDestructorCallback(other, note_destroyed, &is_destroyed));
    OK(clReleaseContext(other));
    TRUE(!is_destroyed);
    OK(EXTENSION(clMemBlockingFreeINTEL)(other, pointer));
    TRUE(is_destroyed);
}

int main(void) {
    set_up();
    allocations_describe_themselves();
    bad_requests();
    data_goes_through_kernels();
    a_blocking_free_waits_even_for_a_released_queue(0);
    a_blocking_free_waits_even_for_a_released_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    an_allocation_keeps_its_context();
}

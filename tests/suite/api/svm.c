/* Shared virtual memory and device addresses, and what native code may assume of them. */
#include <sys/mman.h>

#include "check.h"

/* Not every system's headers have these yet. */
#ifndef cl_ext_buffer_device_address
#define CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT 0x5000
#define CL_MEM_DEVICE_ADDRESS_EXT 0x5001
#define CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT 0x5002
typedef cl_int (*clSetKernelArgDevicePointerEXT_fn)(cl_kernel, cl_uint, cl_ulong);
#endif

static const char SOURCE[] =
    "kernel void two(global int *a, global int *b) { *a = 1; *b = 2; a[1] = *a; }"
    "kernel void loaded(global int *a, global ulong *link) {"
    "    *a = 1; **(global int *global *)link = 2; a[1] = *a;"
    "}"
    "kernel void number(global int *a, ulong b) { *a = 1; *(global int *)b = 2; a[1] = *a; }"
    "typedef struct { int pad; global int *b; } Held;"
    "kernel void held(global int *a, Held h) { *a = 1; *h.b = 2; a[1] = *a; }"
    "kernel void wrap(global uchar *out, global uchar *in, uint first) {"
    "    uint i = get_global_id(0); out[i] = in[first + i];"
    "}"
    "kernel void wrap_number(global uchar *out, ulong in, uint first) {"
    "    uint i = get_global_id(0); out[i] = ((global uchar *)in)[first + i];"
    "}"
    "kernel void answer(global atomic_int *flags, global int *data) {"
    "    while (!atomic_load(flags)) {}"
    "    data[1] = data[0] + 1;"
    "    atomic_store(flags + 1, 1);"
    "}";

static cl_program program;

static void *allocate(size_t size) {
    void *pointer = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, size, 0);
    TRUE(pointer != NULL);
    return memset(pointer, 0, size);
}

static void run(cl_kernel kernel, size_t items) {
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, NO_EVENTS));
    OK(clFinish(queue));
}

/* Runs a kernel that writes through `a` and another way to the same place, and reads `a` back. */
static void sees_the_second_write(cl_kernel kernel, int *a) {
    a[1] = 0;
    OK(clSetKernelArgSVMPointer(kernel, 0, a));
    run(kernel, 1);
    EQUAL(a[1], 2);
}

static void any_way_may_lead_to_the_same_memory(int *a) {
    cl_kernel two = MAKE(clCreateKernel, program, "two");
    OK(clSetKernelArgSVMPointer(two, 1, a));
    sees_the_second_write(two, a);
    cl_mem over = MAKE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, sizeof *a, a);
    OK(clSetKernelArg(two, 1, sizeof over, &over));
    sees_the_second_write(two, a);

    cl_kernel loaded = MAKE(clCreateKernel, program, "loaded");
    cl_mem link = buffer_of(&a, sizeof a);
    OK(clSetKernelArg(loaded, 1, sizeof link, &link));
    sees_the_second_write(loaded, a);

    cl_kernel number = MAKE(clCreateKernel, program, "number");
    OK(clSetKernelArg(number, 1, sizeof a, &a));
    sees_the_second_write(number, a);

    cl_kernel held = MAKE(clCreateKernel, program, "held");
    struct { int pad, *b; } holder = {0, a};
    OK(clSetKernelArg(held, 1, sizeof holder, &holder));
    sees_the_second_write(held, a);
}

/* Both sides of a 32-bit wrap lie in this object, though the host never says how large it is. */
static void system_memory_may_be_huge(void) {
    unsigned char *in = mmap(NULL, 1UL << 32, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    TRUE(in != MAP_FAILED);
    unsigned char want[256], *out = allocate(sizeof want);
    cl_uint first = -101;
    for (cl_uint i = 0; i < sizeof want; i++) in[first + i] = want[i] = i | 1;
    for (int is_number = 0; is_number < 2; is_number++) {
        cl_kernel kernel = MAKE(clCreateKernel, program, is_number ? "wrap_number" : "wrap");
        OK(clSetKernelArgSVMPointer(kernel, 0, memset(out, 0, sizeof want)));
        OK(is_number ? clSetKernelArg(kernel, 1, sizeof in, &in)
                     : clSetKernelArgSVMPointer(kernel, 1, in));
        OK(clSetKernelArg(kernel, 2, sizeof first, &first));
        run(kernel, sizeof want);
        SAME_BYTES(out, want);
    }
}

/* The kernel has been brief before, yet must not run inside the call that enqueues it. */
static void the_host_talks_to_a_running_kernel(void) {
    atomic_int *flags = allocate(2 * sizeof *flags);
    int *data = allocate(2 * sizeof *data);
    cl_kernel kernel = MAKE(clCreateKernel, program, "answer");
    OK(clSetKernelArgSVMPointer(kernel, 0, flags));
    OK(clSetKernelArgSVMPointer(kernel, 1, data));
    flags[0] = 1;
    for (int i = 0; i < 50; i++) run(kernel, 1);
    flags[0] = flags[1] = 0;
    OK(clEnqueueTask(queue, kernel, NO_EVENTS));
    OK(clFlush(queue));
    data[0] = 41;
    flags[0] = 1;
    await_count(&flags[1], 1);
    EQUAL(data[1], 42);
    OK(clFinish(queue));
}

static void copies_and_fills(void) {
    char *shared = allocate(8), got[9] = "";
    OK(clEnqueueSVMMemFill(queue, shared, "ab", 2, 8, NO_EVENTS));
    OK(clEnqueueSVMMemcpy(queue, CL_FALSE, shared + 3, "XY", 2, NO_EVENTS));
    OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, shared, 8, NO_EVENTS));
    shared[7] = '!';
    OK(clEnqueueSVMUnmap(queue, shared, NO_EVENTS));
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, got, shared, 8, NO_EVENTS));
    SAME_BYTES(got, "abaXYba!");
    EQUAL(clEnqueueSVMMemcpy(queue, CL_TRUE, got, shared + 1, 8, NO_EVENTS), CL_INVALID_VALUE);
    EQUAL(clEnqueueSVMMemcpy(queue, CL_TRUE, got, got + 1, 2, NO_EVENTS), CL_MEM_COPY_OVERLAP);
    EQUAL(clEnqueueSVMMemFill(queue, shared + 1, "ab", 2, 2, NO_EVENTS), CL_INVALID_VALUE);
    REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 8, shared + 1);
    TRUE(clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 8, 0) == NULL);
    TRUE(clSVMAlloc(context, 0, 8, 24) == NULL);
}

static int is_allocated(const void *pointer) {
    return clEnqueueSVMMigrateMem(queue, 1, &pointer, &(size_t){1}, 0, NO_EVENTS) == CL_SUCCESS;
}

static void note_freed(cl_command_queue on, cl_uint count, void **pointers, void *into) {
    EQUAL(on, queue);
    *(void **)into = pointers[count - 1];
}

static void freeing_keeps_its_place_in_the_queue(void) {
    void *pointers[] = {allocate(8), allocate(8)}, *heard = NULL;
    cl_event gate = MAKE(clCreateUserEvent, context);
    OK(clEnqueueSVMFree(queue, 1, pointers, NULL, NULL, 1, &gate, NULL));
    OK(clEnqueueSVMFree(queue, 2, pointers, note_freed, &heard, NO_EVENTS));
    TRUE(is_allocated(pointers[0]) && !heard);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    TRUE(!is_allocated(pointers[0]) && is_allocated(pointers[1]) && heard == pointers[1]);
}

static void note_destroyed(cl_mem buffer, void *flag) { *(int *)flag = buffer != NULL; }

static void buffers_have_addresses_on_request(void) {
    cl_mem_properties fixed[] = {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};
    int got[66], is_destroyed = 0;
    cl_mem buffer = MAKE(clCreateBufferWithProperties, context, fixed, 0, sizeof got, NULL);
    cl_mem part = MAKE(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                       &(cl_buffer_region){256, 8});
    cl_ulong address = INFO(cl_ulong, clGetMemObjectInfo, part, CL_MEM_DEVICE_ADDRESS_EXT);
    EQUAL(address - 256, INFO(cl_ulong, clGetMemObjectInfo, buffer, CL_MEM_DEVICE_ADDRESS_EXT));
    EQUAL(INFO(cl_bool, clGetMemObjectInfo, buffer, CL_MEM_USES_SVM_POINTER), CL_FALSE);
    cl_kernel kernel = MAKE(clCreateKernel, program, "two");
    OK(EXTENSION(clSetKernelArgDevicePointerEXT)(kernel, 0, address));
    OK(clSetKernelArg(kernel, 1, sizeof part, &part));
    run(kernel, 1);
    read_buffer(buffer, got, sizeof got);
    EQUAL(got[65], 2);

    /* A kernel keeps the buffers that it is said to follow pointers into. */
    cl_event gate = MAKE(clCreateUserEvent, context);
    kernel = MAKE(clCreateKernel, program, "number");
    OK(clSetKernelArgSVMPointer(kernel, 0, got));
    OK(clSetKernelArg(kernel, 1, sizeof address, &address));
    OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT, sizeof address, &address));
    OK(clEnqueueTask(queue, kernel, 1, &gate, NULL));
    OK(clSetMemObjectDestructorCallback(buffer, note_destroyed, &is_destroyed));
    OK(clReleaseMemObject(part));
    OK(clReleaseMemObject(buffer));
    TRUE(!is_destroyed);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    TRUE(is_destroyed);
    EQUAL(clGetMemObjectInfo(buffer_of("", 1), CL_MEM_DEVICE_ADDRESS_EXT, 0, NULL, NULL),
          CL_INVALID_OPERATION);
}

int main(void) {
    set_up();
    program = program_of(SOURCE);
    OK(clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
    int on_stack[2];
    any_way_may_lead_to_the_same_memory((int *)allocate(64) + 4);
    any_way_may_lead_to_the_same_memory(on_stack);
    system_memory_may_be_huge();
    the_host_talks_to_a_running_kernel();
    copies_and_fills();
    freeing_keeps_its_place_in_the_queue();
    buffers_have_addresses_on_request();
}

/* Buffers, sub-buffers and their commands. */
#include "check.h"

#define MEM_INFO(type, object, name) INFO(type, clGetMemObjectInfo, object, name)
#define REGION(origin, size) CL_BUFFER_CREATE_TYPE_REGION, (&(cl_buffer_region){origin, size})

static void bad_flags(void) {
    char host[4];
    REFUSED(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4,
            NULL);
    REFUSED(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR,
            4, host);
    REFUSED(CL_INVALID_HOST_PTR, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4, NULL);
    REFUSED(CL_INVALID_HOST_PTR, clCreateBuffer, context, 0, 4, host);
    REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, SIZE_MAX, NULL);
}

static void sub_buffers(void) {
    static char host[1024];
    cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR;
    cl_mem whole = MAKE(clCreateBuffer, context, flags, sizeof host, host);
    REFUSED(CL_MISALIGNED_SUB_BUFFER_OFFSET, clCreateSubBuffer, whole, 0, REGION(4, 4));
    REFUSED(CL_INVALID_BUFFER_SIZE, clCreateSubBuffer, whole, 0, REGION(0, 0));
    REFUSED(CL_INVALID_VALUE, clCreateSubBuffer, whole, 0, REGION(896, 129));
    REFUSED(CL_INVALID_VALUE, clCreateSubBuffer, whole, 0, REGION(128, SIZE_MAX));
    REFUSED(CL_INVALID_VALUE, clCreateSubBuffer, whole, CL_MEM_READ_WRITE, REGION(0, 4));

    cl_mem first = MAKE(clCreateSubBuffer, whole, CL_MEM_HOST_READ_ONLY, REGION(128, 256));
    cl_mem second = MAKE(clCreateSubBuffer, whole, 0, REGION(256, 256));
    REFUSED(CL_INVALID_MEM_OBJECT, clCreateSubBuffer, first, 0, REGION(0, 4));
    EQUAL(MEM_INFO(cl_mem_flags, first, CL_MEM_FLAGS), flags | CL_MEM_HOST_READ_ONLY);
    EQUAL(MEM_INFO(void *, first, CL_MEM_HOST_PTR), host + 128);
    EQUAL(MEM_INFO(size_t, first, CL_MEM_OFFSET), 128);
    EQUAL(MEM_INFO(cl_mem, first, CL_MEM_ASSOCIATED_MEMOBJECT), whole);

    char got[2];
    EQUAL(clEnqueueWriteBuffer(queue, first, CL_TRUE, 0, 2, "hi", NO_EVENTS), CL_INVALID_OPERATION);
    OK(clEnqueueWriteBuffer(queue, second, CL_TRUE, 0, 2, "i", NO_EVENTS));
    EQUAL(clEnqueueCopyBuffer(queue, second, first, 0, 127, 2, NO_EVENTS), CL_MEM_COPY_OVERLAP);
    OK(clReleaseMemObject(whole));
    OK(clEnqueueCopyBuffer(queue, second, first, 0, 0, 2, NO_EVENTS));
    read_buffer(first, got, 2);
    SAME_BYTES(got, "i");
}

static void rectangles(void) {
    char grid[] = "abcdefghijklmnop", got[sizeof grid], corner[] = "......";
    cl_mem buffer = buffer_of(grid, sizeof grid);
    size_t *start = XYZ(0, 0, 0);
    OK(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, XYZ(2, 2, 0), XYZ(1, 0, 0), XYZ(2, 2, 1), 4,
                               0, 3, 0, corner, NO_EVENTS));
    SAME_BYTES(corner, ".kl.op");
    /* Columns interleave in memory, and yet do not overlap. */
    OK(clEnqueueCopyBufferRect(queue, buffer, buffer, start, XYZ(2, 0, 0), XYZ(2, 4, 1), 4, 0, 4, 0,
                               NO_EVENTS));
    EQUAL(clEnqueueCopyBufferRect(queue, buffer, buffer, start, XYZ(1, 1, 0), XYZ(2, 2, 1), 4, 0, 4,
                                  0, NO_EVENTS),
          CL_MEM_COPY_OVERLAP);
    OK(clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, start, start, XYZ(1, 1, 2), 4, 8, 0, 0,
                                "XY", NO_EVENTS));
    OK(clEnqueueFillBuffer(queue, buffer, "12", 2, 12, 4, NO_EVENTS));
    read_buffer(buffer, got, sizeof got);
    SAME_BYTES(got, "XbabefefYjij1212");

    size_t *bad_regions[] = {XYZ(5, 1, 1), XYZ(4, 5, 1), XYZ(4, 0, 1), XYZ(1, SIZE_MAX / 2, 3)};
    for (int i = 0; i < 4; i++)
        EQUAL(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, start, start, bad_regions[i], 4, 0, 0,
                                      0, got, NO_EVENTS),
              CL_INVALID_VALUE);
    EQUAL(clEnqueueFillBuffer(queue, buffer, "123", 3, 0, 3, NO_EVENTS), CL_INVALID_VALUE);
    EQUAL(clEnqueueFillBuffer(queue, buffer, "12", 2, 1, 2, NO_EVENTS), CL_INVALID_VALUE);
}

static void mappings(void) {
    char got[5];
    cl_mem buffer = buffer_of("abcd", 5);
    REFUSED(CL_INVALID_VALUE, clEnqueueMapBuffer, queue, buffer, CL_TRUE,
            CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0, 1, NO_EVENTS);
    char *mapped = MAKE(clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_WRITE, 1, 2, NO_EVENTS);
    mapped[1] = mapped[0];
    EQUAL(clEnqueueUnmapMemObject(queue, buffer, mapped + 1, NO_EVENTS), CL_INVALID_VALUE);
    EQUAL(MEM_INFO(cl_uint, buffer, CL_MEM_MAP_COUNT), 1);
    OK(clEnqueueUnmapMemObject(queue, buffer, mapped, NO_EVENTS));
    EQUAL(MEM_INFO(cl_uint, buffer, CL_MEM_MAP_COUNT), 0);
    OK(clEnqueueMigrateMemObjects(queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_HOST, NO_EVENTS));
    read_buffer(buffer, got, sizeof got);
    SAME_BYTES(got, "abbd");
}

static atomic_int destroyed;
static void note_destruction(cl_mem gone, void *expected) {
    EQUAL(gone, expected);
    destroyed++;
}

static void destruction_waits_for_the_last_command(void) {
    cl_mem buffer = buffer_of("abcd", 4);
    cl_event gate = MAKE(clCreateUserEvent, context);
    OK(clSetMemObjectDestructorCallback(buffer, note_destruction, buffer));
    OK(clEnqueueFillBuffer(queue, buffer, "x", 1, 0, 4, 1, &gate, NULL));
    OK(clReleaseMemObject(buffer));
    EQUAL(destroyed, 0);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    await_count(&destroyed, 1);
}

int main(void) {
    set_up();
    bad_flags();
    sub_buffers();
    rectangles();
    mappings();
    destruction_waits_for_the_last_command();
}

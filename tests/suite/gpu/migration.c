/* One context with both devices: random commands on overlapping sub-buffers, beside a model. */
#include "gpu.h"

enum { PAGE = 128, PAGES = 16, BYTES = PAGE * PAGES, VIEWS = 6, STEPS = 1500 };

static cl_command_queue queues[3];
static cl_kernel advance;

static void a_counter_goes_back_and_forth(void) {
    cl_uchar value = 0, expected = 0;
    cl_mem buffer = buffer_of(&value, 1);
    cl_event last = NULL;
    SET(advance, 0, buffer);
    for (int turn = 0; turn < 40; turn++, expected = expected * 3 + 1) {
        cl_event before = last;
        OK(clEnqueueTask(queues[turn % 2], advance, before != NULL, before ? &before : NULL, &last));
    }
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 1, &value, 1, &last, NULL));
    EQUAL(value, expected);
}

static void agrees_with_a_model(cl_mem_flags flags) {
    static cl_uchar given[BYTES], model[BYTES], seen[BYTES];
    for (int at = 0; at < BYTES; at++) given[at] = model[at] = rand();
    cl_mem whole = MAKE(clCreateBuffer, context, flags, BYTES, given), views[VIEWS];
    cl_buffer_region parts[VIEWS];
    for (int index = 0; index < VIEWS; index++) {
        size_t origin = rand() % PAGES * PAGE;
        parts[index] = (cl_buffer_region){origin, 1 + rand() % (BYTES - origin)};
        views[index] = MAKE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &parts[index]);
    }

    cl_event before, done;
    OK(clEnqueueMarker(queue, &done));
    for (int step = 0; step < STEPS; step++) {
        cl_command_queue on = queues[rand() % 3];
        int index = rand() % VIEWS;
        cl_mem view = views[index];
        size_t start = rand() % parts[index].size, size = 1 + rand() % (parts[index].size - start);
        cl_uchar *part = model + parts[index].origin, *bytes = part + start, byte = rand(), *mapped;
        before = done;
#define IN_TURN 1, &before, &done
        switch (rand() % 7) {
        case 0:
            SET(advance, 0, view);
            OK(clEnqueueNDRangeKernel(on, advance, 1, &start, &size, NULL, IN_TURN));
            for (size_t at = 0; at < size; at++) bytes[at] = bytes[at] * 3 + 1;
            break;
        case 1:
            OK(clEnqueueFillBuffer(on, view, &byte, 1, start, size, IN_TURN));
            memset(bytes, byte, size);
            break;
        case 2:
            for (size_t at = 0; at < size; at++) bytes[at] = rand();
            OK(clEnqueueWriteBuffer(on, view, CL_TRUE, start, size, bytes, IN_TURN));
            break;
        case 3:
            OK(clEnqueueReadBuffer(on, view, CL_TRUE, start, size, seen, IN_TURN));
            EQUAL(memcmp(seen, bytes, size), 0);
            break;
        case 4:
            size = 1 + size % (BYTES / 2), start = rand() % (BYTES / 2 - size + 1);
            OK(clEnqueueCopyBuffer(on, whole, whole, start, BYTES - size, size, IN_TURN));
            memcpy(model + BYTES - size, model + start, size);
            break;
        case 5:
            mapped = MAKE(clEnqueueMapBuffer, on, view, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, start,
                          size, 1, &before, NULL);
            EQUAL(memcmp(mapped, bytes, size), 0);
            if (flags & CL_MEM_USE_HOST_PTR) EQUAL(mapped - given, bytes - model);
            mapped[size / 2] = bytes[size / 2] = byte;
            OK(clEnqueueUnmapMemObject(on, view, mapped, IN_TURN));
            break;
        default:
            OK(clEnqueueMigrateMemObjects(on, 1, &view, byte & CL_MIGRATE_MEM_OBJECT_HOST, IN_TURN));
        }
        OK(clReleaseEvent(before));
    }
    OK(clEnqueueReadBuffer(queue, whole, CL_TRUE, 0, BYTES, seen, 1, &done, NULL));
    SAME_BYTES(seen, model);
}

static void both_write_their_own_half_at_once(void) {
    cl_uchar bytes[2 * PAGE] = {0};
    cl_mem whole = buffer_of(bytes, sizeof bytes);
    for (size_t side = 0, size = PAGE; side < 2; side++) {
        cl_buffer_region region = {side * PAGE, PAGE};
        cl_mem half = MAKE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
        SET(advance, 0, half);
        for (size_t turn = 0; turn <= side; turn++)
            OK(clEnqueueNDRangeKernel(queues[side], advance, 1, NULL, &size, NULL, NO_EVENTS));
    }
    OK(clFinish(queues[1]));
    read_buffer(whole, bytes, sizeof bytes);
    for (int at = 0; at < 2 * PAGE; at++) EQUAL(bytes[at], at < PAGE ? 1 : 4);
}

static void shared_memory_has_one_address(void) {
    EQUAL(clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 1, 0), NULL);
    cl_uchar *shared = clSVMAlloc(context, 0, 1, 0), one = 1;
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, shared, &one, 1, NO_EVENTS));
    OK(clSetKernelArgSVMPointer(advance, 0, shared));
    for (int turn = 0; turn < 3; turn++) {
        OK(clEnqueueTask(queues[turn], advance, NO_EVENTS));
        OK(clFinish(queues[turn]));
    }
    OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, 1, NO_EVENTS));
    EQUAL(*shared, 40);
    clSVMFree(context, shared);
}

int main(void) {
    set_up_gpu(1);
    cl_command_queue_properties unordered = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    queues[0] = queue;
    queues[1] = MAKE(clCreateCommandQueue, context, cpu, 0);
    queues[2] = MAKE(clCreateCommandQueue, context, device, unordered);
    advance = kernel_of("kernel void k(global uchar *b) { size_t i = get_global_id(0); b[i] = b[i] * 3 + 1; }");
    a_counter_goes_back_and_forth();
    agrees_with_a_model(CL_MEM_COPY_HOST_PTR);
    agrees_with_a_model(CL_MEM_USE_HOST_PTR);
    both_write_their_own_half_at_once();
    shared_memory_has_one_address();
}

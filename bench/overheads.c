// overheads FIGURE...: prints "figure value" lines for what the first OpenCL platform itself costs.
// With no argument, it lists the figures.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_ENABLE_BETA_EXTENSIONS
#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { ITEMS = 4096, BIG = 64 << 20, ROUNDS = 7, RECORDED = 100, RECORDED_ITEMS = 256 };

#define ON_GPU (getenv("BENCH_GPU") != NULL)

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue, other_queue;
static cl_kernel kernel;
static cl_mem counter, big, big_copy;
static char *host;
static int launches;

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

#define CHECK(call) require((call) == CL_SUCCESS, #call)

static double now_us(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}

static double resident_mb(void) {
    long pages;
    FILE *statm = fopen("/proc/self/statm", "r");
    require(statm && fscanf(statm, "%*d %ld", &pages) == 1, "reading /proc/self/statm");
    fclose(statm);
    return (double)pages * getpagesize() / (1 << 20);
}

static cl_mem new_buffer(size_t size, void *contents) {
    cl_mem_flags flags = contents ? CL_MEM_COPY_HOST_PTR : 0;
    cl_mem buffer = clCreateBuffer(context, flags, size, contents, NULL);
    require(buffer != NULL, "clCreateBuffer");
    return buffer;
}

static void read_buffer(cl_mem buffer, size_t size, void *to) {
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, to, 0, NULL, NULL));
}

static void launch(cl_command_queue on, size_t items, cl_event *after, cl_event *done) {
    CHECK(clSetKernelArg(kernel, 0, sizeof counter, &counter));
    CHECK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &items, NULL, after != NULL, after, done));
    launches++;
}

static void launch_and_finish(int times) {
    while (times--) {
        launch(queue, 1, NULL, NULL);
        CHECK(clFinish(queue));
    }
}

static void small_launch_and_finish(int times) {
    while (times--) {
        launch(queue, ITEMS, NULL, NULL);
        CHECK(clFinish(queue));
    }
}

static void launch_in_batch(int times) {
    while (times--)
        launch(queue, ITEMS, NULL, NULL);
    CHECK(clFinish(queue));
}

#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name))

// Gives null if the device has no command buffers.
static cl_command_buffer_khr record_kernels(void) {
    static char extensions[16384];
    CHECK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
    if (!strstr(extensions, "cl_khr_command_buffer"))
        return NULL;
    cl_command_buffer_khr recording = EXTENSION(clCreateCommandBufferKHR)(1, &queue, NULL, NULL);
    size_t items = RECORDED_ITEMS;
    for (int i = 0; i < RECORDED; i++)
        CHECK(EXTENSION(clCommandNDRangeKernelKHR)(recording, NULL, NULL, kernel, 1, NULL, &items,
                                                   NULL, 0, NULL, NULL, NULL));
    CHECK(EXTENSION(clFinalizeCommandBufferKHR)(recording));
    return recording;
}

// A device without command buffers is given the kernels one by one.
static void replay_100_kernels(int times) {
    static cl_command_buffer_khr recording;
    if (!recording)
        recording = record_kernels();
    clEnqueueCommandBufferKHR_fn replay = EXTENSION(clEnqueueCommandBufferKHR);
    while (times--) {
        if (recording) {
            CHECK(replay(0, NULL, recording, 0, NULL, NULL));
            launches += RECORDED;
        } else {
            for (int i = 0; i < RECORDED; i++)
                launch(queue, RECORDED_ITEMS, NULL, NULL);
        }
        CHECK(clFinish(queue));
    }
}

static void event_across_queues(int times) {
    cl_event last, next;
    launch(queue, 1, NULL, &last);
    CHECK(clFlush(queue));
    while (times--) {
        cl_command_queue on = times % 2 ? other_queue : queue;
        launch(on, 1, &last, &next);
        CHECK(clFlush(on));
        CHECK(clReleaseEvent(last));
        last = next;
    }
    CHECK(clWaitForEvents(1, &last));
    CHECK(clReleaseEvent(last));
}

static void launch_and_read(int times) {
    for (int seen; times--;) {
        launch(queue, 1, NULL, NULL);
        read_buffer(counter, sizeof seen, &seen);
        require(seen == launches, "the counter shows every launch");
    }
}

static void buffer_lifetime(int times) {
    while (times--) {
        cl_mem buffer = new_buffer(65536, host);
        read_buffer(buffer, 4, host);
        CHECK(clReleaseMemObject(buffer));
    }
}

static void queue_info(int times) {
    for (cl_context owner; times--;)
        CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof owner, &owner, NULL));
}

static void write_64mb(int times) {
    while (times--)
        CHECK(clEnqueueWriteBuffer(queue, big, CL_TRUE, 0, BIG, host, 0, NULL, NULL));
}

static void read_64mb(int times) {
    while (times--)
        read_buffer(big, BIG, host);
}

static void copy_64mb(int times) {
    while (times--)
        CHECK(clEnqueueCopyBuffer(queue, big, big_copy, 0, 0, BIG, 0, NULL, NULL));
    CHECK(clFinish(queue));
}

static const struct figure {
    const char *name;
    void (*work)(int times);
    int times;
} FIGURES[] = {
#define FIGURE(work, times) {#work "_us", work, times}
    FIGURE(launch_and_finish, 2000),
    FIGURE(small_launch_and_finish, 2000),
    FIGURE(launch_in_batch, 5000),
    FIGURE(replay_100_kernels, 100),
    FIGURE(event_across_queues, 2000),
    FIGURE(launch_and_read, 2000),
    FIGURE(buffer_lifetime, 500),
    FIGURE(queue_info, 200000),
    FIGURE(write_64mb, 3),
    FIGURE(read_64mb, 3),
    FIGURE(copy_64mb, 3),
    {0},
};

static void report(const struct figure *figure) {
    double best = 1e30;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now_us();
        figure->work(figure->times);
        double each = (now_us() - start) / figure->times;
        if (each < best)
            best = each;
    }
    printf("%s %.5f\n", figure->name, best);
}

// An object that could not be made fails the next call that takes it.
static void set_up(void) {
    const char *source = "kernel void bump(global int *c) { c[get_global_id(0)]++; }";
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, ON_GPU ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    other_queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    host = calloc(BIG, 1);
    require(host != NULL, "calloc");
    counter = new_buffer(ITEMS * sizeof(int), host);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CHECK(clBuildProgram(program, 1, &device, "", NULL, NULL));
    kernel = clCreateKernel(program, "bump", NULL);
}

// Also touches every page, so that no timed transfer pays for a fault.
static void check_transfers(void) {
    big = new_buffer(BIG, NULL);
    big_copy = new_buffer(BIG, NULL);
    for (int i = 0; i < BIG; i++)
        host[i] = i % 127;
    write_64mb(1);
    copy_64mb(1);
    memset(host, 0, BIG);
    read_buffer(big_copy, BIG, host);
    for (int i = 0; i < BIG; i++)
        require(host[i] == i % 127, "the transfers keep every byte");
}

// The share of a core that the process uses while it waits for a kernel of about a second.
static void report_long_wait(void) {
    const char *source = "kernel void spin(global uint *v, uint n) { uint x = *v; while (n--) x += x * x | 5; *v = x; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CHECK(clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_kernel spin = clCreateKernel(program, "spin", NULL);
    cl_mem state = new_buffer(sizeof(cl_uint), host);
    CHECK(clSetKernelArg(spin, 0, sizeof state, &state));
    size_t one = 1;
    double waited = 0, busy = 0;
    // The first launch builds the kernel, and the second shows its speed.
    for (cl_uint round = 0, steps = 1 << 23; round < 3; round++) {
        steps = round < 2 ? steps : steps * (1e6 / waited);
        CHECK(clSetKernelArg(spin, 1, sizeof steps, &steps));
        double start = now_us(), used = clock();
        CHECK(clEnqueueNDRangeKernel(queue, spin, 1, NULL, &one, NULL, 0, NULL, NULL));
        CHECK(clFinish(queue));
        waited = now_us() - start, busy = (clock() - used) * 1e6 / CLOCKS_PER_SEC;
    }
    printf("busy_in_a_wait_percent %.2f\n", 100 * busy / waited);
}

int main(int argc, char **argv) {
    if (argc == 1) {
        puts("first_result_ms\nresident_mb");
        if (ON_GPU)
            puts("busy_in_a_wait_percent");
        // NVIDIA's OpenCL has no command buffers.
        for (const struct figure *figure = FIGURES; figure->name; figure++)
            if (!ON_GPU || figure->work != replay_100_kernels)
                puts(figure->name);
        return 0;
    }
    double start = now_us();
    set_up();
    launch_and_read(1);
    printf("first_result_ms %.3f\n", (now_us() - start) / 1e3);
    printf("resident_mb %.1f\n", resident_mb());

    if (ON_GPU)
        report_long_wait();
    check_transfers();
    for (int i = 1; i < argc; i++)
        for (const struct figure *figure = FIGURES; figure->name; figure++)
            if (strcmp(argv[i], figure->name) == 0)
                report(figure);
    launch_and_read(1);
    return 0;
}

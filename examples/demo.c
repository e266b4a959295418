// An ordinary OpenCL program, which knows nothing of Heddle. Usage: demo KERNEL.cl PICTURE.png

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <err.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WIDTH = 1920, HEIGHT = 1080 };

static void check(cl_int code, const char *step) {
    if (code != CL_SUCCESS)
        errx(1, "cannot %s: OpenCL error %d", step, code);
}

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static cl_device_id first_device(void) {
    cl_platform_id platform;
    cl_device_id device;
    char platform_name[256], device_name[256];
    check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");
    check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL),
          "name the platform");
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof device_name, device_name, NULL),
          "name the device");
    printf("Device:  %s, on %s\n", device_name, platform_name);
    return device;
}

static cl_program build(cl_context context, cl_device_id device, const char *path) {
    char *source = NULL;
    size_t capacity;
    FILE *file = fopen(path, "r");
    if (!file || getdelim(&source, &capacity, '\0', file) < 0)
        err(1, "cannot read %s", path);
    fclose(file);

    cl_int code;
    cl_program program = clCreateProgramWithSource(context, 1, (const char **)&source, NULL, &code);
    check(code, "create the program");
    free(source);
    if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS) {
        static char log[1 << 16];
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        errx(1, "cannot build %s:\n%s", path, log);
    }
    return program;
}

// Returns how many milliseconds it took.
static double draw(cl_command_queue queue, cl_kernel kernel) {
    const size_t size[] = {WIDTH, HEIGHT};
    double start = milliseconds();
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, size, NULL, 0, NULL, NULL), "launch");
    check(clFinish(queue), "finish");
    return milliseconds() - start;
}

int main(int argc, char **argv) {
    if (argc != 3)
        errx(2, "usage: %s KERNEL.cl PICTURE.png", argv[0]);

    static cl_uchar4 pixels[HEIGHT][WIDTH];
    cl_int code;
    cl_device_id device = first_device();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check(code, "create a context");
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &code);
    check(code, "create a queue");
    cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof pixels, NULL, &code);
    check(code, "create a buffer");
    cl_kernel kernel = clCreateKernel(build(context, device, argv[1]), "julia", &code);
    check(code, "create the kernel");
    check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "set the argument");

    draw(queue, kernel); // A first launch includes code generation.
    printf("Time:    %.1f ms for %d x %d pixels\n", draw(queue, kernel), WIDTH, HEIGHT);

    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof pixels, pixels, 0, NULL, NULL),
          "read the pixels");
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT, .format = PNG_FORMAT_RGBA};
    if (!png_image_write_to_file(&image, argv[2], 0, pixels, 0, NULL))
        errx(1, "cannot write %s: %s", argv[2], image.message);
    printf("Picture: %s\n", argv[2]);
}

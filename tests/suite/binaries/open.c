/* Opens a stored binary of version-1.cl, runs its kernels and checks their results. */
#include "../hazards/hazard.h"

int main(int argc, char **argv) {
    static unsigned char bytes[1 << 16];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    EXPECT(file, "usage: open BINARY");
    size_t size = fread(bytes, 1, sizeof bytes, file);
    setup();
    cl_program p = MAKE(clCreateProgramWithBinary, context, 1, &device, &size, &(const unsigned char *){bytes}, NULL);
    EXPECT(!try_build(p, "-DSCALE=3"), "%s", build_log(p));

    struct { int offset; float square; } terms = {100, 16};
    int got[] = {1, 2, 3, 4, 5, 6, 7, 8}, want[] = {188, 149, 122, 110, 272, 209, 158, 134};
    cl_kernel reverse = MAKE(clCreateKernel, p, "reverse");
    CHECK(clSetKernelArg(reverse, 1, 4 * sizeof(int), NULL));
    ARG(reverse, 2, terms);
    printf("before\n");
    apply(reverse, got, sizeof got, 8, 4);
    printf("after\n");
    EACH(got, 8, want[i]);

    cl_uchar pixels[] = {1, 2, 3, 4, 5, 6, 7, 8};
    cl_uint pixel[4] = {0};
    cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 1};
    cl_kernel read = MAKE(clCreateKernel, p, "pixel");
    cl_mem out = copy_of(pixel, sizeof pixel);
    ARG(read, 0, MAKE(clCreateImage, context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels));
    ARG(read, 1, out);
    launch(read, 1, 1);
    fetch(out, pixel, sizeof pixel);
    EACH(pixel, 4, 5 + i);
    return 0;
}

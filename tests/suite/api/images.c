/* Images and samplers, from the host's side. */
#include "check.h"

#define IMAGE_INFO(image, name) INFO(size_t, clGetImageInfo, image, name)
#define FORMAT(order, type) (&(cl_image_format){order, type})
#define DESC(type, ...) (&(cl_image_desc){.image_type = CL_MEM_OBJECT_##type, __VA_ARGS__})
#define BYTES FORMAT(CL_R, CL_UNSIGNED_INT8)
#define START XYZ(0, 0, 0)

static void bad_descriptions(void) {
    cl_image_desc *plain = DESC(IMAGE2D, .image_width = 4, .image_height = 4);
    REFUSED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateImage, context, 0, NULL, plain, NULL);
    REFUSED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateImage, context, 0,
            FORMAT(CL_R, CL_UNORM_SHORT_565), plain, NULL);
    REFUSED(CL_IMAGE_FORMAT_NOT_SUPPORTED, clCreateImage, context, 0, FORMAT(CL_Rx, CL_FLOAT),
            plain, NULL);
    REFUSED(CL_INVALID_IMAGE_DESCRIPTOR, clCreateImage, context, 0, BYTES, NULL, NULL);
    REFUSED(CL_INVALID_IMAGE_DESCRIPTOR, clCreateImage, context, 0, BYTES,
            DESC(IMAGE1D_BUFFER, .image_width = 4), NULL);
    REFUSED(CL_INVALID_IMAGE_SIZE, clCreateImage2D, context, 0, BYTES, 4, 0, 0, NULL);
    REFUSED(CL_INVALID_IMAGE_SIZE, clCreateImage2D, context, 0, BYTES, SIZE_MAX, 4, 0, NULL);
    REFUSED(CL_INVALID_IMAGE_SIZE, clCreateImage2D, context, CL_MEM_USE_HOST_PTR, BYTES, 4, 4, 3,
            plain);
}

static void the_layers_of_a_1d_array_are_its_second_side(void) {
    char host[] = "abc...def...ghi...", got[] = "........";
    cl_mem layers = MAKE(
        clCreateImage, context, CL_MEM_USE_HOST_PTR, BYTES,
        DESC(IMAGE1D_ARRAY, .image_width = 3, .image_array_size = 3, .image_slice_pitch = 6), host);
    EQUAL(IMAGE_INFO(layers, CL_IMAGE_HEIGHT), 0);
    EQUAL(IMAGE_INFO(layers, CL_IMAGE_ARRAY_SIZE), 3);
    OK(clEnqueueReadImage(queue, layers, CL_TRUE, XYZ(1, 1, 0), XYZ(2, 2, 1), 0, 4, got,
                          NO_EVENTS));
    SAME_BYTES(got, "ef..hi..");
    EQUAL(clEnqueueReadImage(queue, layers, CL_TRUE, START, XYZ(1, 1, 2), 0, 0, got, NO_EVENTS),
          CL_INVALID_VALUE);

    size_t row, slice;
    EQUAL(MAKE(clEnqueueMapImage, queue, layers, CL_TRUE, CL_MAP_READ, XYZ(1, 2, 0), XYZ(1, 1, 1),
               &row, &slice, NO_EVENTS),
          host + 13);
    EQUAL(slice, 6);
}

static void commands_step_over_padding_between_slices(void) {
    char host[] = "ab.cd....ef.gh....";
    cl_mem cube = MAKE(clCreateImage3D, context, CL_MEM_USE_HOST_PTR, BYTES, 2, 2, 2, 3, 9, host);
    OK(clEnqueueFillImage(queue, cube, (cl_uint[4]){'X'}, XYZ(1, 1, 0), XYZ(1, 1, 2), NO_EVENTS));
    size_t row, slice;
    EQUAL(MAKE(clEnqueueMapImage, queue, cube, CL_TRUE, CL_MAP_READ, XYZ(0, 0, 1), XYZ(2, 2, 1),
               &row, &slice, NO_EVENTS),
          host + 9);
    SAME_BYTES(host, "ab.cX....ef.gX....");
}

static void copies_between_shapes(void) {
    char host[] = "ab.cd....ef.gh....", got[] = ".....";
    cl_mem cube = MAKE(clCreateImage3D, context, CL_MEM_COPY_HOST_PTR, BYTES, 2, 2, 2, 3, 9, host);
    cl_mem square = MAKE(clCreateImage2D, context, 0, BYTES, 2, 2, 0, NULL);
    cl_mem floats = MAKE(clCreateImage2D, context, 0, FORMAT(CL_R, CL_FLOAT), 2, 2, 0, NULL);
    cl_mem buffer = buffer_of(got, sizeof got);
    size_t *all = XYZ(2, 2, 1);
    OK(clEnqueueCopyImage(queue, cube, square, XYZ(0, 0, 1), START, all, NO_EVENTS));
    OK(clEnqueueCopyImageToBuffer(queue, square, buffer, START, all, 1, NO_EVENTS));
    OK(clEnqueueCopyBufferToImage(queue, buffer, cube, 1, START, XYZ(1, 1, 2), NO_EVENTS));
    OK(clEnqueueReadImage(queue, cube, CL_TRUE, START, XYZ(2, 1, 2), 0, 0, got, NO_EVENTS));
    SAME_BYTES(got, "ebff.");
    EQUAL(clEnqueueCopyImage(queue, square, floats, START, START, all, NO_EVENTS),
          CL_IMAGE_FORMAT_MISMATCH);
    EQUAL(clEnqueueCopyImage(queue, square, square, START, START, all, NO_EVENTS),
          CL_MEM_COPY_OVERLAP);
    EQUAL(clEnqueueCopyImageToBuffer(queue, square, buffer, START, all, 3, NO_EVENTS),
          CL_INVALID_VALUE);
    EQUAL(clEnqueueReadBuffer(queue, square, CL_TRUE, 0, 1, got, NO_EVENTS), CL_INVALID_MEM_OBJECT);
}

static void an_image_over_a_buffer_shares_its_bytes(void) {
    char got[] = "......";
    cl_mem buffer = buffer_of(got, sizeof got);
    cl_image_desc *desc =
        DESC(IMAGE2D, .image_width = 2, .image_height = 2, .image_row_pitch = 3, .buffer = buffer);
    cl_mem image = MAKE(clCreateImage, context, 0, BYTES, desc, NULL);
    EQUAL(INFO(cl_mem, clGetMemObjectInfo, image, CL_MEM_ASSOCIATED_MEMOBJECT), buffer);
    OK(clEnqueueWriteImage(queue, image, CL_TRUE, START, XYZ(2, 2, 1), 0, 0, "abcd", NO_EVENTS));
    read_buffer(buffer, got, sizeof got);
    SAME_BYTES(got, "ab.cd.");
    desc->image_height = 3;
    REFUSED(CL_INVALID_IMAGE_SIZE, clCreateImage, context, 0, BYTES, desc, NULL);
}

/* The pixel that a fill makes, as a little-endian number. */
static cl_ulong filled(cl_channel_order order, cl_channel_type type, const void *color) {
    cl_ulong pixel = 0;
    cl_mem image = MAKE(clCreateImage2D, context, 0, FORMAT(order, type), 1, 1, 0, NULL);
    OK(clEnqueueFillImage(queue, image, color, START, XYZ(1, 1, 1), NO_EVENTS));
    OK(clEnqueueReadImage(queue, image, CL_TRUE, START, XYZ(1, 1, 1), 0, 0, &pixel, NO_EVENTS));
    return pixel;
}

static void fills_round_saturate_and_reorder(void) {
    float real[] = {0.5, 2, -2, 0.25};
    cl_int whole[] = {300, -300, 5, -6};
    EQUAL(filled(CL_RGBA, CL_UNORM_INT8, real), 0x4000ff80);
    EQUAL(filled(CL_ARGB, CL_SNORM_INT8, real), 0x807f4020);
    EQUAL(filled(CL_sBGRA, CL_UNORM_INT8, real), 0x40bcff00);
    EQUAL(filled(CL_RA, CL_HALF_FLOAT, real), 0x34003800);
    EQUAL(filled(CL_RGB, CL_UNORM_SHORT_565, real), 16 << 11 | 63 << 5);
    EQUAL(filled(CL_DEPTH, CL_FLOAT, real), 0x3f000000);
    EQUAL(filled(CL_ABGR, CL_SIGNED_INT8, whole), 0x7f8005fa);
    EQUAL(filled(CL_RG, CL_UNSIGNED_INT16, whole), 0xffff012c);
}

static void images_and_samplers_as_arguments(void) {
    cl_kernel kernel =
        MAKE(clCreateKernel,
             built("kernel void k(read_only image2d_t from, sampler_t how,\n"
                   "              write_only image2d_t to) {\n"
                   "    write_imageui(to, (int2)0, read_imageui(from, how, (float2)1.75f));\n"
                   "}"),
             "k");
    cl_mem from = MAKE(clCreateImage2D, context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, BYTES, 2,
                       1, 0, "ab");
    cl_mem to = MAKE(clCreateImage2D, context, CL_MEM_WRITE_ONLY, BYTES, 1, 1, 0, NULL);
    cl_mem line = MAKE(clCreateImage, context, 0, BYTES, DESC(IMAGE1D, .image_width = 2), NULL);
    EQUAL(clSetKernelArg(kernel, 0, sizeof to, &to), CL_INVALID_ARG_VALUE);
    EQUAL(clSetKernelArg(kernel, 2, sizeof from, &from), CL_INVALID_ARG_VALUE);
    EQUAL(clSetKernelArg(kernel, 0, sizeof line, &line), CL_INVALID_MEM_OBJECT);
    EQUAL(clSetKernelArg(kernel, 1, sizeof line, &line), CL_INVALID_SAMPLER);
    REFUSED(CL_INVALID_VALUE, clCreateSampler, context, CL_TRUE, CL_FILTER_LINEAR,
            CL_FILTER_LINEAR);
    OK(clSetKernelArg(kernel, 0, sizeof from, &from));
    OK(clSetKernelArg(kernel, 2, sizeof to, &to));

    cl_addressing_mode modes[] = {CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT};
    char got[3];
    for (int i = 0; i < 3; i++) {
        cl_sampler_properties properties[] = {CL_SAMPLER_ADDRESSING_MODE, modes[i], 0};
        cl_sampler sampler = MAKE(clCreateSamplerWithProperties, context, properties);
        OK(clSetKernelArg(kernel, 1, sizeof sampler, &sampler));
        OK(clEnqueueTask(queue, kernel, NO_EVENTS));
        OK(clEnqueueReadImage(queue, to, CL_TRUE, START, XYZ(1, 1, 1), 0, 0, &got[i], NO_EVENTS));
    }
    SAME_BYTES(got, ((char[]){0, 'b', 'a'}));
}

int main(void) {
    set_up();
    bad_descriptions();
    the_layers_of_a_1d_array_are_its_second_side();
    commands_step_over_padding_between_slices();
    copies_between_shapes();
    an_image_over_a_buffer_shares_its_bytes();
    fills_round_saturate_and_reorder();
    images_and_samplers_as_arguments();
}

/* The API's rules for programs made from SPIR-V. The modules are in the working directory. */
#include "../api/check.h"

static char module[1 << 16];
static size_t length;

static cl_program program_from(const char *name) {
    FILE *file = fopen(name, "rb");
    TRUE(file);
    length = fread(module, 1, sizeof module, file);
    fclose(file);
    return MAKE(clCreateProgramWithIL, context, module, length);
}

#define SET(kernel, index, value) OK(clSetKernelArg(kernel, index, sizeof(value), &(value)))

static void launch(cl_kernel kernel, size_t global, size_t local) {
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, NO_EVENTS));
    OK(clFinish(queue));
}

static void queries(void) {
    TRUE(strstr(TEXT(clGetDeviceInfo, device, CL_DEVICE_IL_VERSION), "SPIR-V_1.4"));
    TRUE(strstr(TEXT(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS), "cl_khr_il_program"));
    TRUE(clGetExtensionFunctionAddressForPlatform(platform, "clCreateProgramWithILKHR"));

    cl_program program = program_from("api.spv");
    static char copy[sizeof module];
    EQUAL(INFO_SIZE(clGetProgramInfo, program, CL_PROGRAM_IL), length);
    OK(clGetProgramInfo(program, CL_PROGRAM_IL, length, copy, NULL));
    EQUAL(memcmp(copy, module, length), 0);

    REFUSED(CL_INVALID_VALUE, clCreateProgramWithIL, context, module, 0);
    REFUSED(CL_INVALID_VALUE, clCreateProgramWithIL, context, module, 28 + 2);
    TRUE(strstr(last_refusal, "multiple of 4"));
}

static void arguments(cl_program program) {
    cl_kernel kernel = MAKE(clCreateKernel, program, "arguments");
    EQUAL(strcmp(TEXT(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_NAME), "table"), 0);
    EQUAL(strcmp(TEXT(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_NAME), "uint*"), 0);
    EQUAL(INFO(cl_bitfield, clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
          CL_KERNEL_ARG_TYPE_RESTRICT);
    EQUAL(strcmp(TEXT(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES),
                 "reqd_work_group_size(2,1,1) vec_type_hint(float4)"), 0);

    struct { char tag; int numbers[3]; } record = {1, {10, 20, 30}};
    int results[2] = {0}, hundred = 100;
    cl_mem out = buffer_of(results, sizeof results), table = buffer_of(&hundred, sizeof hundred);
    SET(kernel, 0, out);
    SET(kernel, 1, table);
    OK(clSetKernelArg(kernel, 2, sizeof results, NULL));
    SET(kernel, 3, record);
    launch(kernel, 2, 2);
    read_buffer(out, results, sizeof results);
    SAME_BYTES(results, ((int[]){121, 111}));
}

static cl_mem image_of(cl_channel_type type, cl_image_desc shape, void *pixels) {
    cl_image_format format = {CL_R, type};
    return MAKE(clCreateImage, context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels);
}

static void images(cl_program program) {
    cl_kernel kernel = MAKE(clCreateKernel, program, "images");
    float results[4] = {0};
    cl_image_desc row = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 1};
    cl_image_desc layers = {
        .image_type = CL_MEM_OBJECT_IMAGE1D_ARRAY, .image_width = 1, .image_array_size = 2};
    cl_mem out = buffer_of(results, sizeof results), reals = image_of(CL_FLOAT, row, (float[]){1, 4});
    cl_mem bytes = image_of(CL_SIGNED_INT8, layers, (char[]){-3, 0});
    cl_sampler clamped =
        MAKE(clCreateSampler, context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
    SET(kernel, 0, out);
    SET(kernel, 1, reals);
    SET(kernel, 2, clamped);
    SET(kernel, 3, bytes);
    launch(kernel, 1, 1);
    read_buffer(out, results, sizeof results);
    SAME_BYTES(results, ((float[]){2.5, 4, 22, 1}));
    signed char written;
    OK(clEnqueueReadImage(queue, bytes, CL_TRUE, XYZ(0, 1, 0), XYZ(1, 1, 1), 0, 0, &written, NO_EVENTS));
    EQUAL(written, -6);
}

static void prints_from_a_stored_binary(cl_program original) {
    size_t size = INFO(size_t, clGetProgramInfo, original, CL_PROGRAM_BINARY_SIZES);
    const unsigned char *binary = malloc(size);
    OK(clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    cl_program program = MAKE(clCreateProgramWithBinary, context, 1, &device, &size, &binary, NULL);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = MAKE(clCreateKernel, program, "print");
    int seven = 7;
    SET(kernel, 0, seven);
    launch(kernel, 1, 1);
}

static void partial_groups(cl_program program) {
    int sizes[3] = {0};
    cl_mem out = buffer_of(sizes, sizeof sizes);
    cl_kernel kernel = MAKE(clCreateKernel, program, "count");
    SET(kernel, 0, out);
    launch(kernel, 3, 2);
    read_buffer(out, sizes, sizeof sizes);
    SAME_BYTES(sizes, ((int[]){2, 2, 1}));
}

static int linked_result(cl_program spirv, cl_program library) {
    OK(clCompileProgram(spirv, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    cl_program both[] = {spirv, library};
    cl_program linked = MAKE(clLinkProgram, context, 0, NULL, NULL, 2, both, NULL, NULL);
    int result = 0;
    cl_mem out = buffer_of(&result, sizeof result);
    cl_kernel kernel = MAKE(clCreateKernel, linked, "scaled");
    SET(kernel, 0, out);
    EQUAL(INFO(size_t, clGetKernelSubGroupInfo, kernel, device, CL_KERNEL_COMPILE_NUM_SUB_GROUPS, 0,
               NULL), 1);
    EQUAL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(64, 1, 1), XYZ(64, 1, 1), NO_EVENTS),
          CL_INVALID_WORK_GROUP_SIZE);
    launch(kernel, 1, 1);
    read_buffer(out, &result, sizeof result);
    return result;
}

static void constants_and_linking(void) {
    cl_program spirv = program_from("constants.spv");
    EQUAL(clBuildProgram(spirv, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    TRUE(strstr(TEXT(clGetProgramBuildInfo, spirv, device, CL_PROGRAM_BUILD_LOG), "'twice'"));

    cl_program library = program_of("global int bias = 100; int three(void);"
                                    "int twice(int x) { return x * (three() - 1); }");
    OK(clCompileProgram(library, 0, NULL, "-cl-std=CL3.0", 0, NULL, NULL, NULL, NULL));
    EQUAL(linked_result(spirv, library), 110);
    OK(clSetProgramSpecializationConstant(spirv, 1, 4, &(int){-8}));
    EQUAL(linked_result(spirv, library), 84);
    OK(clSetProgramSpecializationConstant(spirv, 2, 1, &(char){0}));
    EQUAL(linked_result(spirv, library), 100);

    EQUAL(clSetProgramSpecializationConstant(spirv, 3, 4, &(int){0}), CL_INVALID_SPEC_ID);
    EQUAL(clSetProgramSpecializationConstant(spirv, 2, 4, &(int){0}), CL_INVALID_VALUE);
    EQUAL(clSetProgramSpecializationConstant(spirv, 1, 4, NULL), CL_INVALID_VALUE);
    EQUAL(clSetProgramSpecializationConstant(library, 1, 4, &(int){0}), CL_INVALID_PROGRAM);
}

int main(void) {
    set_up();
    queries();
    cl_program program = program_from("api.spv");
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    arguments(program);
    images(program);
    prints_from_a_stored_binary(program);
    partial_groups(program);
    constants_and_linking();
}

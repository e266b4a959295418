/* Programs: building, binaries, and separate compilation. */
#include "check.h"

#define BUILD_INFO(type, program, name) INFO(type, clGetProgramBuildInfo, program, device, name)
#define BINARY_TYPE(program) BUILD_INFO(cl_program_binary_type, program, CL_PROGRAM_BINARY_TYPE)
#define LOG(program) TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG)

static cl_int build(cl_program program, const char *options) {
    return clBuildProgram(program, 0, NULL, options, NULL, NULL);
}

/* What the program's kernel k stores. */
static cl_int answer(cl_program program) {
    cl_int value = 0;
    cl_mem buffer = buffer_of(&value, 4);
    cl_kernel kernel = MAKE(clCreateKernel, program, "k");
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clEnqueueTask(queue, kernel, NO_EVENTS));
    read_buffer(buffer, &value, 4);
    OK(clReleaseKernel(kernel));
    return value;
}

/* A new program from the binary of `program`. The binary without its last byte is refused. */
static cl_program reloaded(cl_program program) {
    size_t size = INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), cut = size - 1;
    const unsigned char *bytes = malloc(size);
    cl_int status;
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
    REFUSED(CL_INVALID_BINARY, clCreateProgramWithBinary, context, 1, &device, &cut, &bytes,
            &status);
    EQUAL(status, CL_INVALID_BINARY);
    cl_program copy = MAKE(clCreateProgramWithBinary, context, 1, &device, &size, &bytes, &status);
    OK(status);
    EQUAL(BINARY_TYPE(copy), BINARY_TYPE(program));
    return copy;
}

static void note_status(cl_program program, void *place) {
    *(cl_build_status *)place = BUILD_INFO(cl_build_status, program, CL_PROGRAM_BUILD_STATUS);
}

static void building_again(void) {
    cl_program program = program_of("kernel void k(global int *o) {\n*o = V; }");
    cl_build_status heard = CL_BUILD_NONE;
    EQUAL(BUILD_INFO(cl_build_status, program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_NONE);
    EQUAL(INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), 0);
    EQUAL(clBuildProgram(program, 0, NULL, NULL, note_status, &heard), CL_BUILD_PROGRAM_FAILURE);
    EQUAL(heard, CL_BUILD_ERROR);
    TRUE(strstr(LOG(program), ":2:") && strstr(LOG(program), "*o = V;"));
    REFUSED(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, program, "k");
    EQUAL(build(program, "-DV=\"1"), CL_INVALID_BUILD_OPTIONS);

    const char *options = "\t-D \"V='a' + 1\"\r\n";
    OK(build(program, options));
    EQUAL(strcmp(TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS), options),
          0);
    EQUAL(answer(program), 'b');
    REFUSED(CL_INVALID_KERNEL_NAME, clCreateKernel, program, "other");

    cl_kernel kernel = MAKE(clCreateKernel, program, "k");
    EQUAL(build(program, "-DV=2"), CL_INVALID_OPERATION);
    OK(clReleaseKernel(kernel));
    OK(build(program, "-DV=2"));
    EQUAL(answer(program), 2);

    cl_program copy = reloaded(program);
    EQUAL(clCompileProgram(copy, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);
    OK(build(copy, NULL));
    EQUAL(answer(copy), 2);
}

static void release(cl_program program, void *unused) {
    (void)unused;
    OK(clReleaseProgram(program));
}

static void a_callback_may_release_the_program(void) {
    EQUAL(clBuildProgram(program_of("#error gone"), 0, NULL, NULL, release, NULL),
          CL_BUILD_PROGRAM_FAILURE);
    TRUE(strstr(last_refusal, "gone"));
}

static void source_in_pieces(void) {
    const char *pieces[] = {"kernel void a(void) {}@@", " kernel void ", "b(void) {}"};
    cl_program program = MAKE(clCreateProgramWithSource, context, 3, pieces, XYZ(22, 14, 0));
    SAME_BYTES(TEXT(clGetProgramInfo, program, CL_PROGRAM_SOURCE),
               "kernel void a(void) {} kernel void b(void) {}");
    OK(build(program, NULL));
    SAME_BYTES(TEXT(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "a;b");
    cl_kernel kernels[2];
    EQUAL(clCreateKernelsInProgram(program, 1, kernels, NULL), CL_INVALID_VALUE);
    OK(clCreateKernelsInProgram(program, 2, kernels, NULL));
    SAME_BYTES(TEXT(clGetKernelInfo, kernels[1], CL_KERNEL_FUNCTION_NAME), "b");
}

static void headers_and_libraries(void) {
    const char *name = "lib/twice.h";
    cl_program header = program_of("int twice(int);");
    cl_program callee = program_of("int twice(int x) { return 2 * x; }");
    cl_program caller =
        program_of("#include \"lib/twice.h\"\nkernel void k(global int *o) { *o = twice(21); }");
    REFUSED(CL_INVALID_OPERATION, clLinkProgram, context, 0, NULL, NULL, 1, &callee, NULL, NULL);
    EQUAL(clCompileProgram(caller, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL),
          CL_COMPILE_PROGRAM_FAILURE);
    OK(clCompileProgram(caller, 0, NULL, NULL, 1, &header, &name, NULL, NULL));
    OK(clCompileProgram(callee, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    EQUAL(BINARY_TYPE(caller), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    REFUSED(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, caller, "k");
    REFUSED(CL_INVALID_LINKER_OPTIONS, clLinkProgram, context, 0, NULL, "-nonsense", 1, &callee,
            NULL, NULL);

    cl_int code;
    cl_program failed = clLinkProgram(context, 0, NULL, NULL, 1, &caller, NULL, NULL, &code);
    EQUAL(code, CL_LINK_PROGRAM_FAILURE);
    TRUE(strstr(LOG(failed), "twice"));

    cl_program library =
        MAKE(clLinkProgram, context, 0, NULL, "-create-library", 1, &callee, NULL, NULL);
    EQUAL(BINARY_TYPE(library), CL_PROGRAM_BINARY_TYPE_LIBRARY);
    cl_program inputs[] = {reloaded(caller), reloaded(library)};
    cl_program linked = MAKE(clLinkProgram, context, 0, NULL, NULL, 2, inputs, NULL, NULL);
    EQUAL(answer(linked), 42);
    EQUAL(build(linked, NULL), CL_INVALID_OPERATION);
}

int main(void) {
    set_up();
    building_again();
    a_callback_may_release_the_program();
    source_in_pieces();
    headers_and_libraries();
}

/* Each feature of the language gives on the GPU what it gives on the CPU. */
#include "gpu.h"

enum { WORDS = 1 << 18 };

static cl_command_queue on_cpu;
static cl_mem image;

/* The body sets `r`, for the work-item `i`. */
static void agree(const char *before, const char *body, size_t *global, size_t *local, size_t local_bytes) {
    static char source[4096];
    static cl_uint results[2][WORDS];
    snprintf(source, sizeof source,
             "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma OPENCL FP_CONTRACT OFF\n%s\n"
             "__attribute__((intel_reqd_sub_group_size(32)))\n"
             "kernel void k(global uint *out, local uint *shared, read_only image2d_t image) {\n"
             "  uint i = get_global_linear_id(), l = get_local_linear_id(), r; %s; out[i] += r; }",
             before, body);
    cl_kernel kernel = kernel_of(source);
    memset(results, 0, sizeof results);
    for (int side = 0; side < 2; side++) {
        cl_command_queue on = side ? queue : on_cpu;
        cl_mem out = buffer_of(results[side], sizeof results[side]);
        SET(kernel, 0, out);
        OK(clSetKernelArg(kernel, 1, local_bytes, NULL));
        SET(kernel, 2, image);
        OK(clEnqueueNDRangeKernel(on, kernel, 3, XYZ(5, 6, 7), global, local, NO_EVENTS));
        OK(clEnqueueReadBuffer(on, out, CL_TRUE, 0, sizeof results[side], results[side], NO_EVENTS));
    }
    for (int at = 0; at < WORDS; at++) expect(results[1][at], results[0][at], body, at);
}

static void in_groups(const char *before, const char *body) {
    agree(before, body, XYZ(200, 3, 1), XYZ(48, 2, 1), 4096);
}

int main(void) {
    set_up_gpu(1);
    on_cpu = MAKE(clCreateCommandQueue, context, cpu, 0);
    static cl_uchar pixels[16 * 16 * 4];
    for (size_t at = 0; at < sizeof pixels; at++) pixels[at] = at * 7;
    cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    image = MAKE(clCreateImage2D, context, CL_MEM_COPY_HOST_PTR, &format, 16, 16, 0, pixels);

    const char *ids = "r = 0; for (int d = 0; d < 4; d++) r = ((((r * 7 + get_group_id(d)) * 7"
                      " + get_local_size(d)) * 7 + get_num_groups(d)) * 7 + get_local_id(d)) * 7"
                      " + get_global_id(d) + get_enqueued_local_size(d)";
    agree("", ids, XYZ(21, 9, 5), XYZ(8, 4, 2), 4);
    agree("", ids, XYZ(2, 70001, 1), XYZ(2, 1, 1), 4);
    agree("", "r = get_global_id(0) + get_global_size(1) * get_global_id(2)", XYZ(77, 13, 3), NULL, 4);

    in_groups("", "r = work_group_scan_inclusive_add(i) + work_group_reduce_max(i * i % 91) + work_group_broadcast(i, 1, 0)");
    in_groups("", "r = sub_group_scan_exclusive_add(i) + sub_group_shuffle_xor(i, 1) + sub_group_ballot(i % 3).x + get_sub_group_size()");
    in_groups("", "r = 0; if (i % 3) r = sub_group_non_uniform_reduce_add(i)");
    in_groups("", "if (l == 0) *shared = 0; barrier(CLK_LOCAL_MEM_FENCE); atomic_add(shared, i); barrier(CLK_LOCAL_MEM_FENCE); r = *shared");
    in_groups("", "r = as_ushort((half)i * 0.37h + 1.5h) + (uint)as_ulong(sqrt((double)i) / 3) + as_uint(fma(i, 0.3f, 1.0f))");
    in_groups("uint at(uint *p) { return *p + (to_local(p) != 0) + 2 * (to_global(p) != 0); }",
              "shared[l] = i; uint own = 3; r = at(i % 3 == 0 ? (uint *)&own : i % 3 == 1 ? (uint *)(shared + l) : (uint *)(out + i))");
    in_groups("global uint table[] = {4, 5, 6}; global uint *global last = table + 2; constant char text[] = \"weft\";",
              "r = table[i % 3] * *last + text[i % 5]");
    in_groups("constant sampler_t edge = CLK_ADDRESS_CLAMP;",
              "r = as_uint(convert_uchar4_rte(255 * read_imagef(image, edge, (int2)(i % 19 - 1, i / 40))))");
    in_groups("", "local uint big[20000]; big[19999 - l] = i; shared[l] = 1; barrier(CLK_LOCAL_MEM_FENCE); r = big[19999] + shared[0]");

    cl_ulong most = INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE);
    char last[128];
    snprintf(last, sizeof last, "shared[%1$d - l] = i; barrier(CLK_LOCAL_MEM_FENCE); r = shared[%1$d]", (int)most / 4 - 1);
    agree("", last, XYZ(64, 1, 1), XYZ(32, 1, 1), most);

    OK(clEnqueueTask(queue, kernel_of("kernel void k(void) { printf(\"%s %v2hlf %ld\\n\", \"warp\", (float2)(1, 2), -3L); }"), NO_EVENTS));
    OK(clFinish(queue));
}

// A TEST is a kernel that records each value that it PUTs, in 32 bytes of the work-item's own row.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define TEST(name)                                                             \
    static void name##_body(global uint *row, const global uint *in, size_t id, \
                            local uint *shared);                               \
    kernel void name(global uint *out, const global uint *in) {                \
        local uint shared[128] __attribute__((aligned(16)));                   \
        size_t id = get_global_id(0);                                          \
        name##_body(out + id * 256 * 8, in + id * 16, id, shared);             \
    }                                                                          \
    static void name##_body(global uint *row, const global uint *in, size_t id, local uint *shared)

#define PUT(value) (put(row, value), row += 8)

#define PUTS(T)                                                                \
    static void __attribute__((overloadable)) put(global uint *row, T value) { \
        *(global T *)row = value;                                              \
    }
#define ALL_PUTS(T) PUTS(T) PUTS(T##2) PUTS(T##4)
ALL_PUTS(char) ALL_PUTS(uchar) ALL_PUTS(short) ALL_PUTS(ushort) ALL_PUTS(int) ALL_PUTS(uint)
ALL_PUTS(long) ALL_PUTS(ulong) ALL_PUTS(half) ALL_PUTS(float) ALL_PUTS(double) PUTS(float8)

// From 0 up to 1.
#define REAL(at) ((in[at] >> 8) * 0x1p-24f)

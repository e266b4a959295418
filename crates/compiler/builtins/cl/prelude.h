// What every source of the library starts with.
//
// A builtin is inlined into the kernel and then vectorized across work-items, with each short
// vector split into scalars. So code is straight-line and selects rather than branches, and rare
// cases stand behind UNLIKELY. Arithmetic is never contracted or reordered unless it says so.
//
// The `#for` loops that repeat a definition are described in build/template.rs.

// With every overload declared, any builtin may call any other, in whatever file or order.
#include <opencl-c.h>

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// A function of the specification.
#define BUILTIN __attribute__((overloadable))
// A helper, inlined when the library is built.
#define INLINE static inline __attribute__((overloadable, always_inline, unused))
// A rare, large path. It takes and gives scalars, and is called lane by lane.
#define OUTLINED static __attribute__((overloadable, noinline, unused))
// A routine that generated machine code calls by this plain name.
#define SUPPORT(result, name, ...)                                                                 \
    result __support_##name(__VA_ARGS__) __asm__(#name);                                           \
    result __support_##name(__VA_ARGS__)

#define LIKELY(condition) __builtin_expect((condition), 1)
#define UNLIKELY(condition) __builtin_expect((condition), 0)

// Whether the processor has fused multiply-add. The compiler makes this a constant.
__attribute__((const)) bool __heddle_has_fma(void);

// a * b + c, fused exactly when that is fast.
#for T in floats, N in widths
INLINE $T$N mul_add($T$N a, $T$N b, $T$N c) {
#pragma OPENCL FP_CONTRACT ON
    return a * b + c;
}
#endfor

// LANES_n(F, ...) is `F(s0, ...), F(s1, ...)` and so on, for each lane of a vector.
#define LANES_2(F, ...) F(s0, __VA_ARGS__), F(s1, __VA_ARGS__)
#define LANES_3(F, ...) LANES_2(F, __VA_ARGS__), F(s2, __VA_ARGS__)
#define LANES_4(F, ...) LANES_3(F, __VA_ARGS__), F(s3, __VA_ARGS__)
#define LANES_8(F, ...)                                                                            \
    LANES_4(F, __VA_ARGS__), F(s4, __VA_ARGS__), F(s5, __VA_ARGS__), F(s6, __VA_ARGS__),           \
        F(s7, __VA_ARGS__)
#define LANES_16(F, ...)                                                                           \
    LANES_8(F, __VA_ARGS__), F(s8, __VA_ARGS__), F(s9, __VA_ARGS__), F(sa, __VA_ARGS__),           \
        F(sb, __VA_ARGS__), F(sc, __VA_ARGS__), F(sd, __VA_ARGS__), F(se, __VA_ARGS__),            \
        F(sf, __VA_ARGS__)

#define FOR_VECTORS(F, ...)                                                                        \
    F(2, __VA_ARGS__) F(3, __VA_ARGS__) F(4, __VA_ARGS__) F(8, __VA_ARGS__) F(16, __VA_ARGS__)

// Define the vector overloads of the scalar builtin `R name(A[, B[, C]])`, lane by lane.
#define VECTORIZE_1(R, name, A) FOR_VECTORS(VECTOR_1, R, name, A)
#define VECTORIZE_2(R, name, A, B) FOR_VECTORS(VECTOR_2, R, name, A, B)
#define VECTORIZE_3(R, name, A, B, C) FOR_VECTORS(VECTOR_3, R, name, A, B, C)

#define LANE_1(s, name) name(a.s)
#define LANE_2(s, name) name(a.s, b.s)
#define LANE_3(s, name) name(a.s, b.s, c.s)
#define VECTOR_1(n, R, name, A)                                                                    \
    BUILTIN R##n name(A##n a) { return (R##n)(LANES_##n(LANE_1, name)); }
#define VECTOR_2(n, R, name, A, B)                                                                 \
    BUILTIN R##n name(A##n a, B##n b) { return (R##n)(LANES_##n(LANE_2, name)); }
#define VECTOR_3(n, R, name, A, B, C)                                                              \
    BUILTIN R##n name(A##n a, B##n b, C##n c) { return (R##n)(LANES_##n(LANE_3, name)); }

// Define every other width and address space of the scalar builtin `R name(A[, B], private P *)`,
// which stores a second result.
#define VECTORIZE_OUT_1(R, name, A, P)                                                             \
    FOR_VECTORS(VECTOR_OUT_1, R, name, A, P)                                                       \
    SPACES_OUT_1(, R, name, A, P) FOR_VECTORS(SPACES_OUT_1, R, name, A, P)
#define VECTORIZE_OUT_2(R, name, A, B, P)                                                          \
    FOR_VECTORS(VECTOR_OUT_2, R, name, A, B, P)                                                    \
    SPACES_OUT_2(, R, name, A, B, P) FOR_VECTORS(SPACES_OUT_2, R, name, A, B, P)

#define LANE_OUT_1(s, name) (first.s = name(a.s, &lane), second.s = lane)
#define LANE_OUT_2(s, name) (first.s = name(a.s, b.s, &lane), second.s = lane)
#define BY_LANE_OUT(n, R, P, LANE, name)                                                           \
    {                                                                                              \
        R##n first;                                                                                \
        P##n second;                                                                               \
        P lane;                                                                                    \
        LANES_##n(LANE, name);                                                                     \
        *out = second;                                                                             \
        return first;                                                                              \
    }
#define VECTOR_OUT_1(n, R, name, A, P)                                                             \
    BUILTIN R##n name(A##n a, private P##n *out) BY_LANE_OUT(n, R, P, LANE_OUT_1, name)
#define VECTOR_OUT_2(n, R, name, A, B, P)                                                          \
    BUILTIN R##n name(A##n a, B##n b, private P##n *out) BY_LANE_OUT(n, R, P, LANE_OUT_2, name)

#define BY_PRIVATE_OUT(R, P, name, ...)                                                            \
    {                                                                                              \
        P second;                                                                                  \
        R first = name(__VA_ARGS__, &second);                                                      \
        *out = second;                                                                             \
        return first;                                                                              \
    }
#define SPACES_OUT_1(n, R, name, A, P)                                                             \
    BUILTIN R##n name(A##n a, global P##n *out) BY_PRIVATE_OUT(R##n, P##n, name, a)                \
    BUILTIN R##n name(A##n a, local P##n *out) BY_PRIVATE_OUT(R##n, P##n, name, a)                 \
    BUILTIN R##n name(A##n a, generic P##n *out) BY_PRIVATE_OUT(R##n, P##n, name, a)
#define SPACES_OUT_2(n, R, name, A, B, P)                                                          \
    BUILTIN R##n name(A##n a, B##n b, global P##n *out) BY_PRIVATE_OUT(R##n, P##n, name, a, b)     \
    BUILTIN R##n name(A##n a, B##n b, local P##n *out) BY_PRIVATE_OUT(R##n, P##n, name, a, b)      \
    BUILTIN R##n name(A##n a, B##n b, generic P##n *out) BY_PRIVATE_OUT(R##n, P##n, name, a, b)

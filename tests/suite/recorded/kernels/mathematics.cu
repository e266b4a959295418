// NVIDIA's math library and intrinsics, which NVRTC writes out in PTX.
#include "common.h"

// Gives 26 f32 within 1e-6.
KERNEL(float_library, float) {
    float x = in.real(0, -8, 8), y = in.real(1, 0.01f, 30), z = in.real(2, -1, 1);
    out << sinf(x) << cosf(x) << tanf(z) << asinf(z) << acosf(z) << atan2f(x, y);
    out << expf(x) << exp10f(x) << expm1f(z) << logf(y) << log1pf(y) << log2f(y) << powf(y, x);
    out << sinhf(x) << tanhf(x) << asinhf(x) << erff(z) << erfcf(z) << erfinvf(z) << cbrtf(x);
    out << tgammaf(y / 4) << lgammaf(y) << hypotf(x, y) << rsqrtf(y) << normcdff(x) << sinpif(x);
}

// Gives 18 f64 within 1e-15.
KERNEL(double_library, double) {
    double x = in.real(0, -8, 8) / 0.9, y = in.real(1, 0.01f, 30) / 0.9, z = in.real(2, -1, 1);
    out << sin(x) << cos(x) << tan(z) << asin(z) << atan2(x, y) << exp(x) << expm1(z) << log(y);
    out << log1p(y) << pow(y, x) << cosh(x) << tanh(x) << erf(z) << erfc(x) << cbrt(x);
    out << hypot(x, y) << rsqrt(y) << cospi(x);
}

// Gives 4 f64 within 3e-7.
KERNEL(huge_angles, double) {
    float x = ldexpf(in.real(0, -1, 1), in[1] % 128);
    double y = ldexp((double)in.real(2, -1, 1), in[3] % 1024);
    out << sinf(x) << cosf(x) << sin(y) << cos(y);
}

// Gives 8 f32 within 3e-6.
KERNEL(fast_intrinsics, float) {
    float x = in.real(0, -3, 3), y = in.real(1, 0.1f, 10);
    out << __sinf(x) << __cosf(x) << __expf(x) << __exp10f(x) << __logf(y) << __log10f(y);
    out << __powf(y, x) << __fdividef(x, y);
}

// Gives 22 f64.
KERNEL(exact_functions, double) {
    float x = in.real(0, -1000, 1000), y = in.real(1, 0.01f, 9), whole;
    double wide = __longlong_as_double(in.wide(2)), fraction = x / 7.0;
    int exponent;
    out << fmodf(x, y) << remainderf(x, y) << fmod(fraction, (double)y) << roundf(x) << rint(wide);
    out << frexp(wide, &exponent);
    out << exponent << modff(x, &whole) << nextafterf(x, y) << lrintf(x) << ilogbf(y);
    out << __fadd_rd(x, y) << __fmul_ru(x, y) << __fdiv_rz(x, y) << __fsqrt_ru(y) << __frsqrt_rn(y);
    out << __dadd_ru(wide, x) << __dmul_rd(wide, y) << __ddiv_ru(x, wide);
    out << __fma_rz(fraction, fraction, y) << __double2float_rd(fraction) << __saturatef(y - 4);
}

// Gives 22 b32.
KERNEL(integer_intrinsics, unsigned) {
    unsigned a = in[0], b = in[1], c = in[2];
    out << __byte_perm(a, b, c) << __funnelshift_lc(a, b, c % 40) << __ffs(a << c % 32);
    out << __brev(a);
    out << __mul24(a, b) << __mulhi(a, b) << __sad(a, b, c) << __rhadd(a, b) << __fns(a, b % 32, 3);
    out << __dp4a((int)a, (int)b, (int)c) << __vadd4(a, b) << __vaddss2(a, b) << __vsubus4(a, b);
    out << __vabsdiffs4(a, b) << __vavgs2(a, b) << __vcmpgts4(a, b) << __vmaxu2(a, b);
    out << __vsadu4(a, b) << __vnegss4(a) << __vimax3_s32_relu(a, b, c) << a / (b >> c % 31 | 1);
    out << (int)a % (int)(b >> 20 | 1);
}

// Gives 6 b64.
KERNEL(wide_integers, unsigned long long) {
    unsigned long long a = in.wide(0), b = in.wide(2), modulus = in.wide(4) >> in[6] % 60 | 3;
    unsigned __int128 product = (unsigned __int128)a * b, power = 1;
    for (int bit = 0; bit < 8; bit++) power = (b >> bit & 1 ? power * a : power * power) % modulus;
    out << __mul64hi(a, b) << ((product + a) >> in[7] % 128) << product / modulus << power;
    out << (long long)a / (long long)modulus << __clzll(modulus) + __popcll(a);
}

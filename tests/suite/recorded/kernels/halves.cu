// NVIDIA's headers for the small floating-point types, which are largely inline PTX.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "common.h"

// Gives 12 f16x2.
KERNEL(half_arithmetic, __half2) {
    __half2 a = __floats2half2_rn(in.real(0, -9, 9), in.real(1, -300, 300));
    __half2 b = {__float2half_rd(in.real(2, -2, 2)), __int2half_ru(in[3] % 5000)};
    out << __hadd2_rn(a, b) << __hmul2_rn(a, b) << __hfma2(a, b, __lowhigh2highlow(a)) << -a;
    out << __hfma2_relu(a, b, b) << __hsub2_sat(a, b) << __hmax2(a, b) << __hlt2(a, b);
    out << h2floor(a);
    out << __shfl_xor_sync(WARP, a, 5) << __half2half2(__double2half(in.real(4, -1, 1) / 3.0));
    out << __half2half2(__half(__nv_fp8_e4m3(in.real(5, -500, 500))));
}

// Gives 8 f16x2 within 1e-3.
KERNEL(half_library, __half2) {
    __half2 a = __floats2half2_rn(in.real(0, -4, 4), in.real(1, -1, 1));
    __half2 b = __floats2half2_rn(in.real(2, 0.1f, 2), in.real(3, 1, 900));
    out << h2exp(a) << h2log(b) << h2sin(a) << h2cos(a) << h2sqrt(b) << h2rsqrt(b) << h2rcp(b);
    out << a / b;
}

// Gives 9 bf16x2.
KERNEL(bfloat_arithmetic, __nv_bfloat162) {
    __nv_bfloat162 a = __floats2bfloat162_rn(in.real(0, -9, 9), in.real(1, -1e30f, 1e30f));
    __nv_bfloat162 b = {__float2bfloat16_rz(in.real(2, -2, 2)), __int2bfloat16_rn(in[3])};
    out << a + b << a * b << __hfma2(a, b, a) << __hfma2_relu(a, b, b) << __hmin2(a, b);
    out << __habs2(a) << __hge2(a, b) << h2ceil(a);
    out << __bfloat162bfloat162(__double2bfloat16(in[4]));
}

__device__ __half2 pair_total;
__device__ __half totals[2];

// Gives 2 f16x2.
KERNEL(half_atomics, __half2) {
    if (blockIdx.x > 0) return;
    atomicAdd(&pair_total, __floats2half2_rn(in[0] % 8, 0.25f));
    atomicAdd(&totals[in[1] % 2], __uint2half_rn(in[2] % 8));
    __syncthreads();
    out << pair_total << __halves2half2(totals[0], totals[1]);
}

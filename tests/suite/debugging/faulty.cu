// Each kernel has the fault that the comment on its line names, or none. All run as two blocks of 64.
// `out` has 128 ints, `fixed` is read-only, and `gone` is freed.
#define KERNEL(name) extern "C" __global__ void name(int *out, int *fixed, int *gone, int one)
#define I (blockIdx.x * blockDim.x + threadIdx.x)
#define L threadIdx.x

__constant__ int table[4] = {1, 2, 3, 4};

KERNEL(past_the_end) {
    out[I + one] = 1; // out-of-bounds write: thread (63, 0, 0) of block (1, 0, 0) writes 4 bytes at offset 512 of argument 0
}

KERNEL(far_away) {
    out[(long)one << 40] = 1; // out-of-bounds write: 128 times in this launch
}

KERNEL(through_null) {
    out[I] = *(int *)(long)(one - 1); // out-of-bounds read: which is in no allocation
}

KERNEL(of_a_constant) {
    out[I] = table[L % 5]; // out-of-bounds read: at offset 16 of the variable table
}

KERNEL(of_shared_memory) {
    __shared__ int tile[64];
    tile[L + one] = I; // out-of-bounds write: at offset 256 of shared memory
    __syncthreads();
    out[I] = tile[L];
}

KERNEL(of_local_memory) {
    int own[16];
    for (int at = 0; at < 16; at++) own[at] = fixed[at];
    out[I] = own[L % 17]; // out-of-bounds read: at offset 64 of a private variable
}

__device__ __noinline__ void fill(int *values, int count) {
    for (int at = 0; at < count; at++)
        values[at] = at; // out-of-bounds write: at offset 16 of a private variable
}

KERNEL(in_a_call) {
    int own[4];
    fill(own, 1000 * one);
    out[I] = own[L % 4];
}

KERNEL(misaligned) {
    *(int4 *)(out + one) = make_int4(1, 2, 3, 4); // misaligned write: must be a multiple of 16
}

KERNEL(after_free) {
    out[I] = gone[I]; // read of freed memory: of argument 2
}

KERNEL(after_its_own_free) {
    volatile int *own = (int *)malloc(16);
    *own = 1;
    free((void *)own);
    out[I] = *own; // read of freed memory: which has 16 bytes
}

KERNEL(read_only) {
    fixed[I] = 1; // write to read-only memory: of argument 1
}

KERNEL(some_wait) {
    if (L < 16)
        __syncthreads(); // divergent barrier: thread (16, 0, 0) of block (0, 0, 0) never comes
    out[I] = 1;
}

KERNEL(some_skip_a_loop) {
#pragma unroll 1
    for (int round = 0; round < L; round++)
        __syncthreads(); // divergent barrier: thread (0, 0, 0) of block (0, 0, 0) never comes
    out[I] = 1;
}

KERNEL(some_skip_an_unrolled_loop) {
#pragma unroll 4
    for (int round = 0; round < L; round++)
        __syncthreads(); // divergent barrier: waits at another barrier of this line
    out[I] = 1;
}

KERNEL(reads_too_soon) {
    __shared__ int tile[64];
    tile[L] = I;
    out[I] = tile[L < 32 ? L : L - 32]; // data race: thread (0, 0, 0) of block (0, 0, 0) writes there
}

KERNEL(right_with_an_early_return) {
    __shared__ int tile[64];
    if (L >= 40 * one) return;
    tile[L] = I;
    __syncthreads();
    out[I] = tile[39 - L];
}

KERNEL(right_in_warps) {
    __shared__ int tile[64];
    tile[L] = I;
    __syncwarp();
    out[I] = tile[L ^ 1];
}

KERNEL(right_with_a_widened_load) {
    __shared__ __align__(16) int tile[64];
    tile[L] = I;
    __syncthreads();
    if (L == 0) out[I] = tile[0] + tile[1] + tile[2];
    if (L == 3) tile[3] = 9;
    __syncthreads();
    out[I] += tile[L];
}

KERNEL(right_with_a_merged_return) {
    __shared__ int tile[64];
    if (I >= 100) {
        out[I] = 0;
        return;
    }
    tile[L] = I;
    __syncthreads();
    out[I] = tile[0];
}

KERNEL(right_with_a_return_from_a_loop) {
#pragma unroll 1
    for (int round = 0;; round += one) {
        if (round == L) {
            out[I] = round;
            return;
        }
        __syncthreads();
    }
}

__device__ void wait() { __syncthreads(); }

KERNEL(right_with_a_return_from_nested_loops) {
#pragma unroll 1
    for (int row = 0; row < 3 * one; row++)
#pragma unroll 1
        for (int column = 0; column < 3 * one; column++) {
            if (L / 8 == row * 3 + column) {
                out[I] = column;
                return;
            }
            wait();
        }
}

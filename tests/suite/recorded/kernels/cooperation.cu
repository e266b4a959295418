// Threads that work together.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "common.h"

namespace cg = cooperative_groups;

// Gives 2 b32.
KERNEL(block_scan, unsigned) {
    __shared__ unsigned totals[BLOCK / 32];
    unsigned sum = in[0] % 1000;
    for (int step = 1; step < 32; step *= 2) {
        unsigned before = __shfl_up_sync(WARP, sum, step);
        if (lane() >= step) sum += before;
    }
    out << sum;
    if (lane() == 31) totals[threadIdx.x / 32] = sum;
    __syncthreads();
    for (int warp = 0; warp < threadIdx.x / 32; warp++) sum += totals[warp];
    out << sum;
}

// Gives 5 b32.
KERNEL(tiles, unsigned) {
    auto block = cg::this_thread_block();
    auto eight = cg::tiled_partition<8>(block);
    auto alike = cg::labeled_partition(cg::tiled_partition<32>(block), in[1] % 3);
    out << cg::reduce(eight, in[0], cg::greater<unsigned>()) << eight.shfl(in[0], 5);
    out << eight.ballot(in[0] & 1) << alike.thread_rank();
    out << cg::reduce(alike, in[0], cg::plus<unsigned>());
}

// Gives 3 b32.
KERNEL(divergent_warps, unsigned) {
    unsigned value = in[0], odd = __ballot_sync(WARP, value & 1);
    // Both sides of a branch meet in one shuffle.
    if (value & 1) out << __shfl_xor_sync(WARP, value * 3, 1) + 1;
    else out << __shfl_xor_sync(WARP, value / 5, 1) * 7;
    out << (value & 1 ? __reduce_add_sync(odd, value) : __reduce_min_sync(~odd, value));

    unsigned rounds = 0, steps = in[1] % 9;
    for (unsigned left = WARP; (left = __ballot_sync(left, steps > 0)), steps > 0; steps--)
        rounds += __popc(left);
    out << rounds;
}

// Gives 1 b32.
KERNEL(matched_histogram, unsigned) {
    __shared__ unsigned bins[BLOCK];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int n = 0; n < 8; n++) {
        unsigned bin = in[n] % 19 * (in[n] % 7), peers = __match_any_sync(WARP, bin);
        if (lane() == __ffs(peers) - 1) atomicAdd(&bins[bin], __popc(peers));
    }
    __syncthreads();
    out << bins[threadIdx.x];
}

// Gives 2 b64.
KERNEL(dynamic_sort, unsigned long long) {
    extern __shared__ unsigned long long keys[];
    keys[threadIdx.x] = in.wide(0);
    keys[threadIdx.x + BLOCK] = in.wide(2);
    for (unsigned run = 2; run <= 2 * BLOCK; run *= 2)
        for (unsigned gap = run / 2; gap > 0; gap /= 2) {
            __syncthreads();
            unsigned low = 2 * threadIdx.x - threadIdx.x % gap;
            unsigned long long a = keys[low], b = keys[low + gap];
            if ((a > b) == !(low & run)) keys[low] = b, keys[low + gap] = a;
        }
    __syncthreads();
    out << keys[threadIdx.x] << keys[threadIdx.x + BLOCK];
}

// Gives 3 b32.
KERNEL(early_exit, unsigned) {
    __shared__ unsigned values[BLOCK];
    if (threadIdx.x >= 77) return;
    values[threadIdx.x] = in[0];
    __syncthreads();
    out << values[76 - threadIdx.x] << __syncthreads_count(in[1] & 1);
    out << __ballot_sync(WARP, in[2] & 1);
}

__device__ int lock;
__device__ volatile unsigned guarded[2];

// Gives 1 b32.
KERNEL(spin_lock, unsigned) {
    while (atomicCAS(&lock, 0, 1) != 0) {}
    __threadfence();
    guarded[blockIdx.x] = guarded[blockIdx.x] + in[0];
    __threadfence();
    atomicExch(&lock, 0);
    __syncthreads();
    out << guarded[blockIdx.x];
}

// Gives 1 b32.
KERNEL(relay, unsigned) {
    // Each thread waits for the one after it, in its own warp or the next.
    __shared__ volatile unsigned batons[BLOCK + 1];
    batons[threadIdx.x] = 0;
    batons[BLOCK] = 1;
    __syncthreads();
    while (batons[threadIdx.x + 1] == 0) {}
    batons[threadIdx.x] = batons[threadIdx.x + 1] * 31 + in[0] | 1;
    out << batons[threadIdx.x];
}

__device__ unsigned arrivals;
__device__ double shares[2];

// Gives 1 f64.
KERNEL(last_block_sums, double) {
    __shared__ bool is_last;
    atomicAdd(&shares[blockIdx.x], in[0] / 16.0);
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) is_last = atomicInc(&arrivals, gridDim.x) == gridDim.x - 1;
    __syncthreads();
    if (is_last) out.next[threadIdx.x] = __ldcg(&shares[0]) + threadIdx.x * __ldcg(&shares[1]);
}

// Gives 2 f32.
KERNEL(transposed_tile, float) {
    __shared__ float4 tile[8][17];
    unsigned x = threadIdx.x % 16, y = threadIdx.x / 16;
    tile[y][x] = make_float4(in.real(0, 0, 1), in.real(1, 1, 2), x, y);
    __syncthreads();
    float4 other = tile[threadIdx.x % 8][threadIdx.x / 8];
    out << other.x + other.w << (__syncthreads_or(other.x > 0.995f) ? other.y : other.z);
}

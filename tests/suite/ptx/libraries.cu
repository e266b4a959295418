// NVIDIA's own libraries, whose headers are full of PTX written by hand. Blocks have 128 threads.

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>
#include <cuda/barrier>

namespace cg = cooperative_groups;

extern "C" __global__ void sums_of_64(unsigned *data) {
    auto tile = cg::tiled_partition<64>(cg::this_thread_block());
    data[threadIdx.x] = cg::reduce(tile, data[threadIdx.x], cg::plus<unsigned>());
}

extern "C" __global__ void sorted_and_summed(unsigned *data) {
    using Sort = cub::BlockRadixSort<unsigned, 128, 1>;
    using Scan = cub::BlockScan<unsigned, 128>;
    __shared__ Sort::TempStorage for_sort;
    __shared__ Scan::TempStorage for_scan;
    unsigned keys[] = {data[threadIdx.x]};
    Sort(for_sort).Sort(keys);
    Scan(for_scan).InclusiveSum(keys[0], data[threadIdx.x]);
}

extern "C" __global__ void reversed_and_summed(unsigned *data) {
    __shared__ alignas(16) unsigned copy[128], total;
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    auto block = cg::this_thread_block();
    cg::invoke_one(block, [&] { init(&barrier, 128), total = 0; });
    block.sync();
    cuda::memcpy_async(block, copy, data, cuda::aligned_size_t<16>(sizeof copy), barrier);
    barrier.arrive_and_wait();
    cuda::atomic_ref<unsigned, cuda::thread_scope_block>(total) += copy[threadIdx.x];
    barrier.arrive_and_wait();
    data[threadIdx.x] = copy[127 - threadIdx.x] + total;
}

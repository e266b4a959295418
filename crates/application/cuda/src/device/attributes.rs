//! What the device says of itself.
//!
//! Programs size their launches by compute capability, so the limits are those of 8.0, though the
//! CPU could do more. A multiprocessor is a thread.

use heddle_abi::WARP_SIZE;
use heddle_runtime::Description;

use super::Ordinal;
use crate::edge::sys::CUdevice_attribute::*;
use crate::edge::*;

pub const CAPABILITY: [u32; 2] = [8, 0];
pub const MAX_BLOCK_THREADS: u32 = 1024;
pub const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
pub const MAX_PITCH: u32 = i32::MAX as u32;
/// What the addresses of allocations, and pitches, are multiples of.
pub const ALIGNMENT: u32 = 512;
/// The shared memory of a block, unless its function opts in to more.
pub const USUAL_SHARED_BYTES: u32 = 48 << 10;
pub const MAX_SHARED_BYTES: u32 = UNIT_SHARED_BYTES - RESERVED_SHARED_BYTES;
pub const RESERVED_SHARED_BYTES: u32 = 1 << 10;
// What a multiprocessor is said to hold at once.
pub const UNIT_SHARED_BYTES: u32 = 164 << 10;
pub const UNIT_THREADS: u32 = 2048;
pub const UNIT_BLOCKS: u32 = 32;
pub const UNIT_REGISTERS: u32 = 64 << 10;

const CONSTANT_BYTES: u32 = 64 << 10;
/// A kernel's clock counts nanoseconds.
const CLOCK_KHZ: u32 = 1_000_000;
/// The system does not tell. Programs divide by these, so they are those of a common desktop.
const MEMORY_CLOCK_KHZ: u32 = 1_600_000;
const MEMORY_BUS_BITS: u32 = 128;

#[cu_entry(cuDeviceGetAttribute)]
fn attribute(value: Out<u32>, attribute: u32, device: Ordinal) -> CuResult<()> {
    let device = device.get()?;
    let known = 1..CU_DEVICE_ATTRIBUTE_MAX as u32;
    require!(known.contains(&attribute), "{attribute} is no attribute of a device");
    value.put(value_of(attribute, device))
}

fn value_of(attribute: u32, device: &Description) -> u32 {
    by_number!(attribute, {
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR => CAPABILITY[0],
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR => CAPABILITY[1],
        CU_DEVICE_ATTRIBUTE_WARP_SIZE => WARP_SIZE,
        CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK => MAX_BLOCK_THREADS,
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X => MAX_BLOCK[0],
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y => MAX_BLOCK[1],
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z => MAX_BLOCK[2],
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X => MAX_GRID[0],
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y => MAX_GRID[1],
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z => MAX_GRID[2],
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK => USUAL_SHARED_BYTES,
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN => MAX_SHARED_BYTES,
        CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK => RESERVED_SHARED_BYTES,
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR => UNIT_SHARED_BYTES,
        CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR => UNIT_THREADS,
        CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR => UNIT_BLOCKS,
        CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK
            | CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR => UNIT_REGISTERS,
        CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY => CONSTANT_BYTES,
        CU_DEVICE_ATTRIBUTE_MAX_PITCH => MAX_PITCH,
        CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT | CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT => ALIGNMENT,
        CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT => 32,
        CU_DEVICE_ATTRIBUTE_CLOCK_RATE => CLOCK_KHZ,
        CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE => MEMORY_CLOCK_KHZ,
        CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH => MEMORY_BUS_BITS,
        CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT => device.compute_units,
        CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE => device.cache_bytes.min(i32::MAX as u64) as u32,
        CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT
            | CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO => 2,
        CU_DEVICE_ATTRIBUTE_NUMA_ID => -1i32 as u32,
        CU_DEVICE_ATTRIBUTE_MEM_SYNC_DOMAIN_COUNT
            | CU_DEVICE_ATTRIBUTE_GPU_OVERLAP
            | CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS
            | CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED
            | CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED
            | CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED
            | CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED
            | CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING
            | CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY
            | CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED
            | CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED
            | CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM
            | CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED
            | CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY
            | CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS
            | CU_DEVICE_ATTRIBUTE_DIRECT_MANAGED_MEM_ACCESS_FROM_HOST
            | CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED
            | CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS
            | CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR => 1,
        // All the rest are features that the device lacks, and their limits.
    } else 0)
}

#[cu_entry(cuDeviceComputeCapability)]
fn capability(major: Out<u32>, minor: Out<u32>, device: Ordinal) -> CuResult<()> {
    device.get()?;
    major.put(CAPABILITY[0]).and(minor.put(CAPABILITY[1]))
}

#[cu_entry(cuDeviceGetProperties)]
fn properties(properties: Out<sys::CUdevprop>, device: Ordinal) -> CuResult<()> {
    device.get()?;
    properties.put(sys::CUdevprop {
        maxThreadsPerBlock: MAX_BLOCK_THREADS as i32,
        maxThreadsDim: MAX_BLOCK.map(u32::cast_signed),
        maxGridSize: MAX_GRID.map(u32::cast_signed),
        sharedMemPerBlock: USUAL_SHARED_BYTES as i32,
        totalConstantMemory: CONSTANT_BYTES as i32,
        SIMDWidth: WARP_SIZE as i32,
        memPitch: MAX_PITCH as i32,
        regsPerBlock: UNIT_REGISTERS as i32,
        clockRate: CLOCK_KHZ as i32,
        textureAlign: ALIGNMENT as i32,
    })
}

//! How many blocks a multiprocessor of compute capability 8.0 would hold at once.
//!
//! A thread of the CPU runs one block at a time. Programs use these answers to choose the shape of
//! a launch, though, and the shapes that suit a GPU suit the vectorizer too.

use std::sync::Arc;

use heddle_abi::WARP_SIZE;

use super::Function;
use crate::context::Context;
use crate::device::*;
use crate::driver;
use crate::edge::sys::CUoccupancy_flags::CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE;
use crate::edge::*;

/// Shared memory is given out in multiples of this.
const SHARED_STEP: u32 = 128;

type BytesForBlock = unsafe extern "C" fn(threads: u32) -> usize;

as_they_are!(Option<BytesForBlock>);

impl Function {
    fn for_occupancy(handle: Handle<Self>, flags: u32) -> CuResult<Arc<Self>> {
        let function =
            driver::ready().and_then(|_| Self::or_kernel_in(handle, Context::current))?;
        function.context.usable()?;
        require!(flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE as u32, "flags is {flags:#x}");
        Ok(function)
    }

    fn blocks_per_unit(&self, threads: u32, dynamic_bytes: usize) -> u32 {
        let room = self.tuning.max_dynamic_bytes(&self.entry);
        if threads > MAX_BLOCK_THREADS || dynamic_bytes > room as usize {
            return 0;
        }
        let bytes = self.entry.static_shared_bytes() + dynamic_bytes as u32 + RESERVED_SHARED_BYTES;
        let by_memory = UNIT_SHARED_BYTES / bytes.next_multiple_of(SHARED_STEP);
        let by_threads = UNIT_THREADS / threads.next_multiple_of(WARP_SIZE);
        UNIT_BLOCKS.min(by_threads).min(by_memory)
    }
}

fn positive(number: i32, name: &str) -> CuResult<u32> {
    require!(number > 0, "{name} is {number}");
    Ok(number.cast_unsigned())
}

#[cu_entry(cuOccupancyMaxActiveBlocksPerMultiprocessor)]
fn blocks(
    blocks: Out<u32>,
    function: Handle<Function>,
    threads: i32,
    bytes: usize,
) -> CuResult<()> {
    blocks_with_flags(blocks, function, threads, bytes, 0)
}

#[cu_entry(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)]
fn blocks_with_flags(
    blocks: Out<u32>,
    function: Handle<Function>,
    threads: i32,
    dynamic_bytes: usize,
    flags: u32,
) -> CuResult<()> {
    let function = Function::for_occupancy(function, flags)?;
    blocks.put(function.blocks_per_unit(positive(threads, "the size of a block")?, dynamic_bytes))
}

#[cu_entry(cuOccupancyMaxPotentialBlockSize)]
fn best_shape(
    blocks: Out<u32>,
    threads: Out<u32>,
    function: Handle<Function>,
    bytes_for: Option<BytesForBlock>,
    dynamic_bytes: usize,
    limit: i32,
) -> CuResult<()> {
    best_shape_with_flags(blocks, threads, function, bytes_for, dynamic_bytes, limit, 0)
}

/// The largest of the blocks that keep most threads at work, and how many fill the device.
#[cu_entry(cuOccupancyMaxPotentialBlockSizeWithFlags)]
fn best_shape_with_flags(
    blocks: Out<u32>,
    threads: Out<u32>,
    function: Handle<Function>,
    bytes_for: Option<BytesForBlock>,
    dynamic_bytes: usize,
    limit: i32,
    flags: u32,
) -> CuResult<()> {
    let function = Function::for_occupancy(function, flags)?;
    let limit = if limit == 0 { u32::MAX } else { positive(limit, "the limit")? };
    let limit = limit.min(function.entry.max_block_threads());
    let shapes = (1..=limit.div_ceil(WARP_SIZE)).map(|warps| {
        let threads = limit.min(warps * WARP_SIZE);
        // SAFETY: the application gave this function to be called so.
        let bytes = bytes_for.map_or(dynamic_bytes, |bytes_for| unsafe { bytes_for(threads) });
        (function.blocks_per_unit(threads, bytes), threads)
    });
    let possible = shapes.filter(|&(blocks, _)| blocks > 0);
    let (per_unit, size) = possible.max_by_key(|(blocks, size)| blocks * size).unwrap_or_default();
    blocks.put(per_unit * function.context.device.description().compute_units)?;
    threads.put(size)
}

#[cu_entry(cuOccupancyAvailableDynamicSMemPerBlock)]
fn room(bytes: Out<usize>, function: Handle<Function>, blocks: i32, threads: i32) -> CuResult<()> {
    let function = Function::for_occupancy(function, 0)?;
    let blocks = positive(blocks, "the number of blocks")?;
    let most = function.blocks_per_unit(positive(threads, "the size of a block")?, 0);
    require!(blocks <= most, "a multiprocessor holds only {most} such blocks");
    let share = UNIT_SHARED_BYTES / blocks / SHARED_STEP * SHARED_STEP;
    let left = share - RESERVED_SHARED_BYTES - function.entry.static_shared_bytes();
    bytes.put(left.min(function.tuning.max_dynamic_bytes(&function.entry)) as usize)
}

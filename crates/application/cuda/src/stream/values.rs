//! Words in memory that a stream writes, or waits for.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Acquire};
use std::thread;
use std::time::Duration;

use heddle_runtime::{Command, Event, Memory, Pattern, Place, Region, Stage, log, spawn};

use super::StreamName;
use crate::driver::FUSE;
use crate::edge::sys::CUstreamWaitValue_flags::*;
use crate::edge::sys::CUstreamWriteValue_flags::CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER;
use crate::edge::*;
use crate::memory::Allocation;

/// Nothing tells of a write to memory, so a wait looks again after each pause.
const PAUSE: Duration = Duration::from_micros(50);

#[cu_entry(
    cuStreamWriteValue32,
    cuStreamWriteValue32_ptsz,
    cuStreamWriteValue32_v2,
    cuStreamWriteValue32_v2_ptsz
)]
fn write_32(stream: StreamName, address: u64, value: u32, flags: u32) -> CuResult<()> {
    write(stream, address, &value.to_ne_bytes(), flags)
}

#[cu_entry(
    cuStreamWriteValue64,
    cuStreamWriteValue64_ptsz,
    cuStreamWriteValue64_v2,
    cuStreamWriteValue64_v2_ptsz
)]
fn write_64(stream: StreamName, address: u64, value: u64, flags: u32) -> CuResult<()> {
    write(stream, address, &value.to_ne_bytes(), flags)
}

fn write(stream: StreamName, address: u64, value: &[u8], flags: u32) -> CuResult<()> {
    let stream = stream.get()?;
    require!(flags <= CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER as u32, "flags is {flags:#x}");
    let to = Region::linear(Place::Memory(word_at(address, value.len())?), 0);
    stream.enqueue(Command::Fill { to, size: [value.len(), 1, 1], pattern: Pattern::new(value) })
}

#[cu_entry(
    cuStreamWaitValue32,
    cuStreamWaitValue32_ptsz,
    cuStreamWaitValue32_v2,
    cuStreamWaitValue32_v2_ptsz
)]
fn wait_32(stream: StreamName, address: u64, value: u32, flags: u32) -> CuResult<()> {
    wait(stream, address, 4, value.into(), flags)
}

#[cu_entry(
    cuStreamWaitValue64,
    cuStreamWaitValue64_ptsz,
    cuStreamWaitValue64_v2,
    cuStreamWaitValue64_v2_ptsz
)]
fn wait_64(stream: StreamName, address: u64, value: u64, flags: u32) -> CuResult<()> {
    wait(stream, address, 8, value, flags)
}

fn wait(stream: StreamName, address: u64, bytes: usize, value: u64, flags: u32) -> CuResult<()> {
    let stream = stream.get()?;
    // Both sizes wrap alike when they stand in the high bits.
    let (unused, word) = (64 - 8 * bytes as u32, word_at(address, bytes)?);
    let test: fn(u64, u64, u32) -> bool = by_number!(flags, {
        CU_STREAM_WAIT_VALUE_GEQ => |seen, value, unused| {
            (seen.wrapping_sub(value) << unused).cast_signed() >= 0
        },
        CU_STREAM_WAIT_VALUE_EQ => |seen, value, _| seen == value,
        CU_STREAM_WAIT_VALUE_AND => |seen, value, _| seen & value != 0,
        CU_STREAM_WAIT_VALUE_NOR => |seen, value, unused| !(seen | value) << unused != 0,
    } else refuse!(CUDA_ERROR_INVALID_VALUE, "flags is {flags:#x}"));
    let is_over = move || test(load(&word), value, unused) || FUSE.check().is_err();

    let release = Event::user();
    stream.stop_until(&release)?.on(Stage::Finished, move |_| {
        if is_over() {
            release.resolve(Ok(()));
            return;
        }
        let watch = move || {
            while !is_over() {
                thread::sleep(PAUSE);
            }
            release.resolve(Ok(()));
        };
        if let Err(error) = spawn("heddle-wait".into(), watch.clone()) {
            log(format_args!("a thread to wait for a value could not start: {error}"));
            watch();
        }
    });
    Ok(())
}

fn word_at(address: u64, bytes: usize) -> CuResult<Memory> {
    require!(address.is_multiple_of(bytes as u64), "{address:#x} is no multiple of {bytes}");
    let (allocation, offset) = Allocation::holding(address, bytes)?;
    Ok(allocation.memory.view(offset, bytes))
}

fn load(word: &Memory) -> u64 {
    let pointer = word.host_pointer().expect("the CPU's memory is the host's").as_ptr();
    // SAFETY: the word is aligned, has one of these sizes, and keeps its memory alive.
    unsafe {
        match word.size() {
            4 => AtomicU32::from_ptr(pointer.cast()).load(Acquire).into(),
            _ => AtomicU64::from_ptr(pointer.cast()).load(Acquire),
        }
    }
}

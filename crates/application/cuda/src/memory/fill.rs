//! Setting memory to a value of one, two or four bytes.

use heddle_runtime::{Command, Pattern, Place, Region};

use super::Allocation;
use super::copy::{Call, span};
use crate::edge::*;
use crate::stream::{DefaultStream, StreamName};

/// `width` counts values. The pitch of a single row is not looked at.
fn fill(
    call: Call,
    to: u64,
    pitch: usize,
    value: &[u8],
    [width, rows]: [usize; 2],
) -> CuResult<()> {
    let (stream, size) = (call.stream()?, [width.saturating_mul(value.len()), rows, 1]);
    if size.contains(&0) {
        return Ok(());
    }
    let (row_pitch, step) = (if rows == 1 { size[0] } else { pitch }, value.len());
    require!(to.is_multiple_of(step as u64), "{to:#x} is no multiple of {step}");
    require!(row_pitch >= size[0], "a row has {} bytes, and the pitch is {pitch}", size[0]);
    require!(row_pitch.is_multiple_of(step), "the pitch is {pitch}, and no multiple of {step}");
    let (allocation, offset) = Allocation::holding(to, span(size, row_pitch, 0))?;
    let to = Region {
        place: Place::Memory(allocation.memory.clone()),
        offset,
        row_pitch,
        slice_pitch: 0,
    };
    let command = Command::Fill { to, size, pattern: Pattern::new(value) };
    match call {
        Call::Synchronous(_) if !allocation.is_out_of_sight() => stream.perform(command),
        _ => stream.enqueue(command),
    }
}

#[cu_entry(cuMemsetD8_v2, cuMemsetD8_v2_ptds)]
fn run_of_8(to: u64, value: u8, count: usize, on: DefaultStream) -> CuResult<()> {
    fill(Call::Synchronous(on), to, 0, &value.to_ne_bytes(), [count, 1])
}

#[cu_entry(cuMemsetD8Async, cuMemsetD8Async_ptsz)]
fn run_of_8_in(to: u64, value: u8, count: usize, on: StreamName) -> CuResult<()> {
    fill(Call::Asynchronous(on), to, 0, &value.to_ne_bytes(), [count, 1])
}

#[cu_entry(cuMemsetD16_v2, cuMemsetD16_v2_ptds)]
fn run_of_16(to: u64, value: u16, count: usize, on: DefaultStream) -> CuResult<()> {
    fill(Call::Synchronous(on), to, 0, &value.to_ne_bytes(), [count, 1])
}

#[cu_entry(cuMemsetD16Async, cuMemsetD16Async_ptsz)]
fn run_of_16_in(to: u64, value: u16, count: usize, on: StreamName) -> CuResult<()> {
    fill(Call::Asynchronous(on), to, 0, &value.to_ne_bytes(), [count, 1])
}

#[cu_entry(cuMemsetD32_v2, cuMemsetD32_v2_ptds)]
fn run_of_32(to: u64, value: u32, count: usize, on: DefaultStream) -> CuResult<()> {
    fill(Call::Synchronous(on), to, 0, &value.to_ne_bytes(), [count, 1])
}

#[cu_entry(cuMemsetD32Async, cuMemsetD32Async_ptsz)]
fn run_of_32_in(to: u64, value: u32, count: usize, on: StreamName) -> CuResult<()> {
    fill(Call::Asynchronous(on), to, 0, &value.to_ne_bytes(), [count, 1])
}

#[cu_entry(cuMemsetD2D8_v2, cuMemsetD2D8_v2_ptds)]
fn rows_of_8(
    to: u64,
    pitch: usize,
    value: u8,
    width: usize,
    rows: usize,
    on: DefaultStream,
) -> CuResult<()> {
    fill(Call::Synchronous(on), to, pitch, &value.to_ne_bytes(), [width, rows])
}

#[cu_entry(cuMemsetD2D8Async, cuMemsetD2D8Async_ptsz)]
fn rows_of_8_in(
    to: u64,
    pitch: usize,
    value: u8,
    width: usize,
    rows: usize,
    on: StreamName,
) -> CuResult<()> {
    fill(Call::Asynchronous(on), to, pitch, &value.to_ne_bytes(), [width, rows])
}

#[cu_entry(cuMemsetD2D16_v2, cuMemsetD2D16_v2_ptds)]
fn rows_of_16(
    to: u64,
    pitch: usize,
    value: u16,
    width: usize,
    rows: usize,
    on: DefaultStream,
) -> CuResult<()> {
    fill(Call::Synchronous(on), to, pitch, &value.to_ne_bytes(), [width, rows])
}

#[cu_entry(cuMemsetD2D16Async, cuMemsetD2D16Async_ptsz)]
fn rows_of_16_in(
    to: u64,
    pitch: usize,
    value: u16,
    width: usize,
    rows: usize,
    on: StreamName,
) -> CuResult<()> {
    fill(Call::Asynchronous(on), to, pitch, &value.to_ne_bytes(), [width, rows])
}

#[cu_entry(cuMemsetD2D32_v2, cuMemsetD2D32_v2_ptds)]
fn rows_of_32(
    to: u64,
    pitch: usize,
    value: u32,
    width: usize,
    rows: usize,
    on: DefaultStream,
) -> CuResult<()> {
    fill(Call::Synchronous(on), to, pitch, &value.to_ne_bytes(), [width, rows])
}

#[cu_entry(cuMemsetD2D32Async, cuMemsetD2D32Async_ptsz)]
fn rows_of_32_in(
    to: u64,
    pitch: usize,
    value: u32,
    width: usize,
    rows: usize,
    on: StreamName,
) -> CuResult<()> {
    fill(Call::Asynchronous(on), to, pitch, &value.to_ne_bytes(), [width, rows])
}

//! The first way to launch, in which the shape and the parameters are kept with the function.

use super::Function;
use super::launch::{Parameters, Shape};
use crate::edge::*;
use crate::lock;
use crate::stream::{DefaultStream, StreamName};

const MAX_PARAMETER_BYTES: usize = 4096;

#[derive(Clone, Default)]
pub(super) struct NextLaunch {
    block: [u32; 3],
    dynamic_bytes: u32,
    parameters: Vec<u8>,
    parameter_bytes: usize,
}

#[cu_entry(cuFuncSetBlockShape)]
fn set_block(function: Handle<Function>, x: u32, y: u32, z: u32) -> CuResult<()> {
    let function = Function::usable(function)?;
    function.check_block([x, y, z])?;
    lock(&function.next_launch).block = [x, y, z];
    Ok(())
}

#[cu_entry(cuFuncSetSharedSize)]
fn set_dynamic_bytes(function: Handle<Function>, bytes: u32) -> CuResult<()> {
    lock(&Function::usable(function)?.next_launch).dynamic_bytes = bytes;
    Ok(())
}

#[cu_entry(cuParamSetSize)]
fn set_parameter_bytes(function: Handle<Function>, bytes: u32) -> CuResult<()> {
    let function = Function::usable(function)?;
    lock(&function.next_launch).parameter_bytes = checked_end(bytes as usize)?;
    Ok(())
}

#[cu_entry(cuParamSeti)]
fn set_integer(function: Handle<Function>, offset: u32, value: u32) -> CuResult<()> {
    set(function, offset, &value.to_ne_bytes())
}

#[cu_entry(cuParamSetf)]
fn set_float(function: Handle<Function>, offset: u32, value: f32) -> CuResult<()> {
    set(function, offset, &value.to_ne_bytes())
}

#[cu_entry(cuParamSetv)]
fn set_bytes(function: Handle<Function>, offset: u32, value: Untyped, size: u32) -> CuResult<()> {
    // SAFETY: the application says how large the value is.
    set(function, offset, unsafe { value.bytes(size as usize) }?)
}

fn set(function: Handle<Function>, offset: u32, value: &[u8]) -> CuResult<()> {
    let (function, start) = (Function::usable(function)?, offset as usize);
    let (end, parameters) =
        (checked_end(start + value.len())?, &mut lock(&function.next_launch).parameters);
    parameters.resize(parameters.len().max(end), 0);
    parameters[start..end].copy_from_slice(value);
    Ok(())
}

fn checked_end(end: usize) -> CuResult<usize> {
    require!(end <= MAX_PARAMETER_BYTES, "parameters have at most {MAX_PARAMETER_BYTES} bytes");
    Ok(end)
}

#[cu_entry(cuLaunch)]
fn launch_block(function: Handle<Function>, stream: DefaultStream) -> CuResult<()> {
    launch_grid_in(function, 1, 1, stream.0)
}

#[cu_entry(cuLaunchGrid)]
fn launch_grid(function: Handle<Function>, x: u32, y: u32, stream: DefaultStream) -> CuResult<()> {
    launch_grid_in(function, x, y, stream.0)
}

#[cu_entry(cuLaunchGridAsync)]
fn launch_grid_in(function: Handle<Function>, x: u32, y: u32, stream: StreamName) -> CuResult<()> {
    let (stream, function) = (stream.get()?, function.get()?);
    let NextLaunch { block, dynamic_bytes, mut parameters, parameter_bytes } =
        lock(&function.next_launch).clone();
    parameters.resize(parameter_bytes, 0);
    let shape = Shape { grid: [x, y, 1], block, dynamic_bytes };
    function.launch(&stream, shape, Parameters::Packed(&parameters))
}

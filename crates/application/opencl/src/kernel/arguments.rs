//! Setting a kernel's arguments.

use std::ffi::c_void;

use heddle_abi::{ArgumentKind, ImageAccess, ImageDescriptor, ImageShape};
use heddle_runtime::{Arguments, Use};
use opencl_sys::*;

use super::Kernel;
use crate::edge::*;
use crate::lock;
use crate::memory::Memory;
use crate::sampler::Sampler;

#[cl_entry(clSetKernelArg)]
fn set_argument(
    kernel: Handle<Kernel>,
    arg_index: cl_uint,
    arg_size: usize,
    arg_value: Host,
) -> ClResult<()> {
    set_in(&mut lock(&kernel.arguments), &kernel, arg_index, arg_size, arg_value)
}

/// Does what `clSetKernelArg` does, to any arguments of `kernel`.
#[inline]
pub fn set_in(
    arguments: &mut Arguments,
    kernel: &Kernel,
    arg_index: cl_uint,
    arg_size: usize,
    arg_value: Host,
) -> ClResult<()> {
    let argument = kernel.argument(arg_index)?;
    set(arguments, kernel, arg_index as usize, argument.kind, arg_size, arg_value).map_err(
        |refusal| {
            let (kernel, name, reason) =
                (&kernel.description().name, &argument.name, refusal.reason());
            refusal!(refusal.code(), "for argument {arg_index} of {kernel}, {name}, {reason}")
        },
    )
}

#[inline]
fn set(
    arguments: &mut Arguments,
    kernel: &Kernel,
    index: usize,
    kind: ArgumentKind,
    size: usize,
    value: Host,
) -> ClResult<()> {
    match kind {
        ArgumentKind::Value => {
            require_size(size, kernel.description().arguments[index].size as usize)?;
            require!(!value.is_null(), CL_INVALID_ARG_VALUE, "arg_value is null");
            // SAFETY: `arg_size` is its size.
            arguments.set_value(index, unsafe { value.bytes(size) }?);
        }
        ArgumentKind::LocalPointer => {
            require!(value.is_null(), CL_INVALID_ARG_VALUE, "arg_value must be null: it is local");
            arguments.set_local(index, size as u64);
        }
        ArgumentKind::GlobalPointer | ArgumentKind::ConstantPointer => {
            let buffer = object::<Memory>(kernel, size, &value)?;
            let is_image = buffer.is_some_and(|buffer| buffer.image.is_some());
            require!(!is_image, CL_INVALID_MEM_OBJECT, "arg_value is an image, not a buffer");
            let is_written = kind == ArgumentKind::GlobalPointer
                && buffer.is_some_and(|it| it.flags.kernel_writes());
            let how = if is_written { Use::Update } else { Use::Read };
            arguments.set_buffer(index, buffer.map(|buffer| &buffer.storage), how);
        }
        ArgumentKind::Image(shape, access) => {
            let Some(image) = object::<Memory>(kernel, size, &value)? else {
                refuse!(CL_INVALID_MEM_OBJECT, "arg_value is null, where an image is needed");
            };
            let descriptor = descriptor(image, shape, access)?;
            arguments.set_image(index, &image.storage, descriptor);
        }
        ArgumentKind::Sampler => {
            let Some(sampler) = object::<Sampler>(kernel, size, &value)? else {
                refuse!(CL_INVALID_SAMPLER, "arg_value is null, where a sampler is needed");
            };
            arguments.set_sampler(index, sampler.bits());
        }
    }
    Ok(())
}

#[inline]
fn require_size(size: usize, needed: usize) -> ClResult<()> {
    require!(size == needed, CL_INVALID_ARG_SIZE, "arg_size is {size}, but must be {needed}");
    Ok(())
}

/// The object whose handle `value` holds. Either the pointer or the handle may be null.
#[inline]
fn object<'a, T: Kind>(kernel: &Kernel, size: usize, value: &Host<'a>) -> ClResult<Option<&'a T>> {
    require_size(size, size_of::<*mut c_void>())?;
    if value.is_null() {
        return Ok(None);
    }
    // SAFETY: the value has the size of a handle, and for this kind of argument it is one or null.
    let Some(object) = (unsafe { Option::<Handle<T>>::from_c(value.read()?, "arg_value") })? else {
        return Ok(None);
    };
    require!(
        T::context(object) == Some(kernel.program.context.handle()),
        CL_INVALID_CONTEXT,
        "arg_value is of another context"
    );
    Ok(Some(object.get()))
}

fn descriptor(image: &Memory, shape: ImageShape, access: ImageAccess) -> ClResult<ImageDescriptor> {
    let layout = image.layout("arg_value")?;
    require!(layout.shape == shape, CL_INVALID_MEM_OBJECT, "arg_value is another type of image");
    if access != ImageAccess::WriteOnly {
        require!(image.flags.kernel_reads(), CL_INVALID_ARG_VALUE, "the image is write-only");
    }
    if access != ImageAccess::ReadOnly {
        require!(image.flags.kernel_writes(), CL_INVALID_ARG_VALUE, "the image is read-only");
        require!(!layout.format.is_srgb(), CL_INVALID_ARG_VALUE, "an sRGB image cannot be written");
    }
    Ok(layout.descriptor(image.storage.address()))
}

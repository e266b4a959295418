//! Making images.

use std::ptr;

use heddle_abi::ImageShape;
use opencl_sys::*;

use super::layout::Layout;
use crate::context::Context;
use crate::edge::*;
use crate::memory::Memory;
use crate::memory::flags::Flags;

#[cl_entry(clCreateImageWithProperties)]
fn create_with_properties(
    context: Handle<Context>,
    properties: Properties<cl_mem_properties>,
    flags: Flags,
    image_format: Option<cl_image_format>,
    image_desc: Option<cl_image_desc>,
    host_ptr: HostMut,
) -> ClResult<Shared<Memory>> {
    let Some(desc) = image_desc else { refuse!(CL_INVALID_IMAGE_DESCRIPTOR, "image_desc is null") };
    let layout = Layout::new(image_format, &desc)?;
    require!(
        flags.kernel_reads() || !layout.format.is_srgb(),
        CL_IMAGE_FORMAT_NOT_SUPPORTED,
        "flags has CL_MEM_WRITE_ONLY, but kernels cannot write sRGB images"
    );
    let image = if desc.buffer.is_null() && layout.shape != ImageShape::OneDBuffer {
        require!(
            !host_ptr.is_null() || (desc.image_row_pitch, desc.image_slice_pitch) == (0, 0),
            CL_INVALID_IMAGE_DESCRIPTOR,
            "image_desc has a pitch, but there is no host_ptr for it to describe"
        );
        with_own_pixels(context, flags, layout, &host_ptr)?
    } else {
        // SAFETY: the field is null or a handle.
        let Some(parent) = (unsafe { Handle::<Memory>::checked(desc.buffer) }) else {
            refuse!(CL_INVALID_IMAGE_DESCRIPTOR, "image_desc's mem_object is not a memory object");
        };
        context.require_same(&parent.context, "image_desc's mem_object")?;
        let image = with_shared_pixels(parent, flags, layout, &desc)?;
        flags.check_host_pointer(&host_ptr)?;
        image
    };
    Ok(Shared::new(image.with_properties(properties)?))
}

fn with_own_pixels(
    context: Handle<Context>,
    flags: Flags,
    given: Layout,
    host_ptr: &HostMut,
) -> ClResult<Memory> {
    let layout = if flags.has(CL_MEM_USE_HOST_PTR) { given } else { given.packed() };
    let (bytes, limit) = (layout.bytes(), context.max_allocation_bytes());
    require!(
        bytes as u64 <= limit,
        CL_MEM_OBJECT_ALLOCATION_FAILURE,
        "the image needs {bytes} bytes, but an object can have {limit}"
    );
    let image = Memory::new(context, flags, bytes, host_ptr)?.with_image(layout);
    image.initialize(layout.whole(), host_ptr, given.whole())?;
    Ok(image)
}

fn with_shared_pixels(
    parent: Handle<Memory>,
    flags: Flags,
    mut layout: Layout,
    desc: &cl_image_desc,
) -> ClResult<Memory> {
    match (layout.shape, parent.image) {
        (ImageShape::OneDBuffer | ImageShape::TwoD, None) => {
            let (bytes, available) = (layout.bytes(), parent.storage.size());
            require!(
                bytes <= available,
                CL_INVALID_IMAGE_SIZE,
                "the image needs {bytes} bytes, but image_desc's buffer has {available}"
            );
        }
        (ImageShape::TwoD, Some(owner @ Layout { shape: ImageShape::TwoD, .. })) => {
            require!(
                layout.format.can_view(owner.format),
                CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                "image_format cannot view the pixels of image_desc's mem_object"
            );
            require!(
                layout.size == owner.size && [0, owner.row_pitch].contains(&desc.image_row_pitch),
                CL_INVALID_IMAGE_DESCRIPTOR,
                "image_desc has other sizes than its mem_object"
            );
            layout = Layout { format: layout.format, ..owner };
        }
        _ => refuse!(
            CL_INVALID_IMAGE_DESCRIPTOR,
            "an image of this image_type cannot be made from image_desc's mem_object"
        ),
    }
    Ok(Memory::view(parent, flags, 0, layout.bytes())?.with_image(layout))
}

#[cl_entry(clCreateImage)]
fn create(
    context: Handle<Context>,
    flags: Flags,
    image_format: Option<cl_image_format>,
    image_desc: Option<cl_image_desc>,
    host_ptr: HostMut,
) -> ClResult<Shared<Memory>> {
    create_with_properties(
        context,
        Properties::default(),
        flags,
        image_format,
        image_desc,
        host_ptr,
    )
}

#[cl_entry(clCreateImage2D)]
fn create_2d(
    context: Handle<Context>,
    flags: Flags,
    image_format: Option<cl_image_format>,
    image_width: usize,
    image_height: usize,
    image_row_pitch: usize,
    host_ptr: HostMut,
) -> ClResult<Shared<Memory>> {
    let desc =
        describe(CL_MEM_OBJECT_IMAGE2D, [image_width, image_height, 1], [image_row_pitch, 0]);
    create(context, flags, image_format, Some(desc), host_ptr).map_err(without_descriptor)
}

#[cl_entry(clCreateImage3D)]
fn create_3d(
    context: Handle<Context>,
    flags: Flags,
    image_format: Option<cl_image_format>,
    image_width: usize,
    image_height: usize,
    image_depth: usize,
    pitches: Pitches,
    host_ptr: HostMut,
) -> ClResult<Shared<Memory>> {
    require!(image_depth > 1, CL_INVALID_IMAGE_SIZE, "image_depth must be greater than 1");
    let desc = describe(CL_MEM_OBJECT_IMAGE3D, [image_width, image_height, image_depth], pitches);
    create(context, flags, image_format, Some(desc), host_ptr).map_err(without_descriptor)
}

fn describe(
    image_type: cl_mem_object_type,
    [image_width, image_height, image_depth]: [usize; 3],
    [image_row_pitch, image_slice_pitch]: Pitches,
) -> cl_image_desc {
    cl_image_desc {
        image_type,
        image_width,
        image_height,
        image_depth,
        image_array_size: 0,
        image_row_pitch,
        image_slice_pitch,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: ptr::null_mut(),
    }
}

/// The two calls of OpenCL 1.0 have no descriptor, and report a bad pitch as a bad size.
fn without_descriptor(refusal: Refusal) -> Refusal {
    match refusal.code() {
        CL_INVALID_IMAGE_DESCRIPTOR => refusal!(CL_INVALID_IMAGE_SIZE, "{}", refusal.reason()),
        _ => refusal,
    }
}

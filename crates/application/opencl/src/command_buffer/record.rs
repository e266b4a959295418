//! Recording commands. Each is checked by the code that checks its `clEnqueue` twin.

use std::sync::Arc;

use heddle_runtime::Command;
use opencl_sys::*;

use super::{CommandBuffer, Step};
use crate::context::Context;
use crate::edge::*;
use crate::memory::transfer::Pattern;
use crate::memory::{self, Memory};
use crate::queue::Queue;
use crate::{image, lock, pointer};

/// `command_buffer`, `command_queue` and `properties`.
pub struct Recorder<'a> {
    pub(super) buffer: Handle<'a, CommandBuffer>,
    pub(super) properties: Properties<'a, cl_command_properties_khr>,
}

impl FromC for Recorder<'_> {
    type C = (cl_command_buffer_khr, cl_command_queue, *const cl_command_properties_khr);

    unsafe fn from_c((buffer, queue, properties): Self::C, _: &'static str) -> ClResult<Self> {
        // SAFETY: the caller passes null or a handle, and null or a list.
        let (buffer, properties) = unsafe {
            (
                Handle::from_c(buffer, "command_buffer")?,
                Properties::from_c(properties, "properties")?,
            )
        };
        require!(queue.is_null(), CL_INVALID_COMMAND_QUEUE, "command_queue must be null");
        Ok(Self { buffer, properties })
    }

    unsafe fn context((buffer, ..): Self::C) -> Option<Handle<'static, Context>> {
        // SAFETY: the caller passes null or a handle.
        unsafe { Handle::<CommandBuffer>::context(buffer) }
    }

    unsafe fn show((buffer, queue, properties): Self::C, _: &'static str, shown: &mut Shown) {
        shown.add_plain("command_buffer", &buffer);
        shown.add_plain("command_queue", &queue);
        shown.add_plain("properties", &properties);
    }
}

/// `num_sync_points_in_wait_list`, `sync_point_wait_list`, `sync_point` and `mutable_handle`.
pub struct SyncPoints<'a> {
    wait_list: &'a [cl_sync_point_khr],
    sync_point: Out<'a, cl_sync_point_khr>,
    pub(super) mutable_handle: Out<'a, cl_mutable_command_khr>,
}

impl FromC for SyncPoints<'_> {
    type C =
        (cl_uint, *const cl_sync_point_khr, *mut cl_sync_point_khr, *mut cl_mutable_command_khr);

    unsafe fn from_c((count, list, point, handle): Self::C, _: &'static str) -> ClResult<Self> {
        // SAFETY: the caller passes a count, its array, and two places that are null or writable.
        unsafe {
            let list = List::new(list, "sync_point_wait_list");
            let wait_list = list.counted(count, CL_INVALID_SYNC_POINT_WAIT_LIST_KHR)?;
            Ok(Self { wait_list, sync_point: Out::new(point), mutable_handle: Out::new(handle) })
        }
    }

    unsafe fn show((count, list, point, handle): Self::C, _: &'static str, shown: &mut Shown) {
        // SAFETY: the array, if there is one, has `count` entries.
        unsafe { show_list(shown, "sync_point_wait_list", list, count as usize) };
        shown.add_plain("sync_point", &point);
        shown.add_plain("mutable_handle", &handle);
    }
}

impl Recorder<'_> {
    /// Records a command that has no properties and cannot be changed.
    fn record(
        self,
        sync_points: SyncPoints,
        make: impl FnOnce(&Queue) -> ClResult<Command>,
    ) -> ClResult<()> {
        if let Some([name, _]) = self.properties.pairs(CL_INVALID_VALUE)?.first() {
            refuse!(CL_INVALID_VALUE, "properties has the unknown name {name:#x}");
        }
        let is_wanted = sync_points.mutable_handle.is_wanted();
        require!(!is_wanted, CL_INVALID_VALUE, "mutable_handle must be null");
        let command = Some(Arc::new(make(&self.buffer.queue)?));
        self.add(Step { command, dispatch: None }, sync_points).map(drop)
    }

    /// Returns the step's index.
    pub(super) fn add(&self, step: Step, sync_points: SyncPoints) -> ClResult<usize> {
        let mut recording = lock(&self.buffer.recording);
        recording.require_open()?;
        let index = recording.steps.len();
        require!(
            sync_points.wait_list.iter().all(|&point| (1..=index).contains(&(point as usize))),
            CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
            "sync_point_wait_list has a sync-point that command_buffer has not given"
        );
        recording.steps.push(step);
        sync_points.sync_point.set(index as cl_sync_point_khr + 1);
        Ok(index)
    }
}

#[cl_entry(clCommandBarrierWithWaitListKHR)]
fn barrier(recorder: Recorder, sync_points: SyncPoints) -> ClResult<()> {
    recorder.record(sync_points, |_| Ok(Command::Barrier))
}

#[cl_entry(clCommandCopyBufferKHR)]
fn copy_buffer(
    recorder: Recorder,
    src_buffer: Handle<Memory>,
    dst_buffer: Handle<Memory>,
    src_offset: usize,
    dst_offset: usize,
    size: usize,
    sync_points: SyncPoints,
) -> ClResult<()> {
    recorder.record(sync_points, |queue| {
        memory::transfer::copy_range(
            queue,
            [src_buffer, dst_buffer],
            [src_offset, dst_offset],
            size,
        )
    })
}

#[cl_entry(clCommandCopyBufferRectKHR)]
fn copy_rect(
    recorder: Recorder,
    src_buffer: Handle<Memory>,
    dst_buffer: Handle<Memory>,
    src_origin: [usize; 3],
    dst_origin: [usize; 3],
    region: [usize; 3],
    src_pitches: Pitches,
    dst_pitches: Pitches,
    sync_points: SyncPoints,
) -> ClResult<()> {
    let (buffers, origins) = ([src_buffer, dst_buffer], [src_origin, dst_origin]);
    recorder.record(sync_points, |queue| {
        memory::transfer::copy_box(queue, buffers, origins, region, [src_pitches, dst_pitches])
    })
}

#[cl_entry(clCommandFillBufferKHR)]
fn fill_buffer(
    recorder: Recorder,
    buffer: Handle<Memory>,
    pattern: Pattern,
    offset: usize,
    size: usize,
    sync_points: SyncPoints,
) -> ClResult<()> {
    recorder.record(sync_points, |queue| {
        memory::transfer::fill_range(queue, &buffer, pattern, offset, size)
    })
}

#[cl_entry(clCommandCopyImageKHR)]
fn copy_image(
    recorder: Recorder,
    src_image: Handle<Memory>,
    dst_image: Handle<Memory>,
    src_origin: [usize; 3],
    dst_origin: [usize; 3],
    region: [usize; 3],
    sync_points: SyncPoints,
) -> ClResult<()> {
    let (images, origins) = ([src_image, dst_image], [src_origin, dst_origin]);
    recorder.record(sync_points, |queue| {
        image::transfer::between_images(queue, images, origins, region)
    })
}

#[cl_entry(clCommandCopyImageToBufferKHR)]
fn copy_image_to_buffer(
    recorder: Recorder,
    src_image: Handle<Memory>,
    dst_buffer: Handle<Memory>,
    src_origin: [usize; 3],
    region: [usize; 3],
    dst_offset: usize,
    sync_points: SyncPoints,
) -> ClResult<()> {
    recorder.record(sync_points, |queue| {
        image::transfer::to_buffer(queue, &src_image, dst_buffer, src_origin, region, dst_offset)
    })
}

#[cl_entry(clCommandCopyBufferToImageKHR)]
fn copy_buffer_to_image(
    recorder: Recorder,
    src_buffer: Handle<Memory>,
    dst_image: Handle<Memory>,
    src_offset: usize,
    dst_origin: [usize; 3],
    region: [usize; 3],
    sync_points: SyncPoints,
) -> ClResult<()> {
    recorder.record(sync_points, |queue| {
        image::transfer::from_buffer(queue, src_buffer, &dst_image, src_offset, dst_origin, region)
    })
}

#[cl_entry(clCommandFillImageKHR)]
fn fill_image(
    recorder: Recorder,
    image: Handle<Memory>,
    fill_color: Host,
    origin: [usize; 3],
    region: [usize; 3],
    sync_points: SyncPoints,
) -> ClResult<()> {
    recorder.record(sync_points, |queue| {
        image::transfer::fill(queue, &image, &fill_color, origin, region)
    })
}

#[cl_entry(clCommandSVMMemcpyKHR)]
fn copy_svm(
    recorder: Recorder,
    dst_ptr: HostMut,
    src_ptr: Host,
    size: usize,
    sync_points: SyncPoints,
) -> ClResult<()> {
    recorder.record(sync_points, |queue| pointer::transfer::copy(queue, &dst_ptr, &src_ptr, size))
}

#[cl_entry(clCommandSVMMemFillKHR)]
fn fill_svm(
    recorder: Recorder,
    svm_ptr: HostMut,
    pattern: Pattern,
    size: usize,
    sync_points: SyncPoints,
) -> ClResult<()> {
    recorder.record(sync_points, |queue| pointer::transfer::fill(queue, &svm_ptr, pattern, size))
}

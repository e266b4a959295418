//! Recorded launches, and `cl_khr_command_buffer_mutable_dispatch`, which changes them.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::mem;
use std::sync::{Arc, Mutex};

use heddle_runtime::{Arguments, Grid};
use opencl_sys::*;

use super::record::{Recorder, SyncPoints};
use super::{CommandBuffer, Recording, State, Step};
use crate::context::Context;
use crate::edge::*;
use crate::kernel::pointers::{Pointer, indirect_buffers};
use crate::kernel::{Kernel, arguments, launch};
use crate::lock;
use crate::queue::Queue;

pub const FIELDS: cl_mutable_dispatch_fields_khr = CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR
    | CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR
    | CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR
    | CL_MUTABLE_DISPATCH_ARGUMENTS_KHR
    | CL_MUTABLE_DISPATCH_EXEC_INFO_KHR;

/// Nothing here gains from them.
pub(super) const ASSERTS: cl_mutable_dispatch_asserts_khr =
    CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR;

/// A recorded launch. It lives as long as its command buffer.
pub struct MutableCommand {
    recording: Arc<Mutex<Recording>>,
    index: usize,
    buffer: RawHandle,
    queue: Shared<Queue>,
    properties_as_given: Box<[cl_command_properties_khr]>,
}

impl Kind for MutableCommand {
    const TAG: [u8; 4] = *b"mcmd";
    const NOUN: &str = "a mutable command";
    const INVALID: cl_int = CL_INVALID_MUTABLE_COMMAND_KHR;

    fn context(this: Handle<Self>) -> Option<Handle<Context>> {
        Some(this.get().queue.context.handle())
    }
}

impl MutableCommand {
    fn dispatch(&self) -> Dispatch {
        let dispatch = lock(&self.recording).steps[self.index].dispatch.clone();
        dispatch.expect("only a launch has a handle")
    }
}

#[derive(Clone)]
pub(super) struct Dispatch {
    kernel: Shared<Kernel>,
    arguments: Arguments,
    grid: Grid,
    updatable: cl_mutable_dispatch_fields_khr,
}

impl Dispatch {
    /// Checks and prepares the launch. It may lack arguments if they can be set later.
    fn into_step(self, queue: &Queue) -> ClResult<Step> {
        let may_wait = self.updatable & CL_MUTABLE_DISPATCH_ARGUMENTS_KHR != 0
            && self.arguments.first_unset().is_some();
        let command = match launch::command(queue, &self.kernel, &self.arguments, &self.grid) {
            Err(refusal) if may_wait && refusal.code() == CL_INVALID_KERNEL_ARGS => None,
            command => Some(Arc::new(command?)),
        };
        Ok(Step { command, dispatch: Some(self) })
    }

    /// # Safety
    /// The arrays of `config` are as the specification describes them.
    unsafe fn apply(&mut self, config: &cl_mutable_dispatch_config_khr) -> ClResult<()> {
        // SAFETY: the caller's promise.
        let (plain, pointers, infos, [offset, global, local]) = unsafe {
            let range =
                [config.global_work_offset, config.global_work_size, config.local_work_size];
            (
                counted(config.arg_list, config.num_args, "arg_list")?,
                counted(config.arg_svm_list, config.num_svm_args, "arg_svm_list")?,
                counted(config.exec_info_list, config.num_exec_infos, "exec_info_list")?,
                range.map(|sizes| List::new(sizes, "a size")),
            )
        };
        self.require_updatable([
            (CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR, !offset.is_null()),
            (CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR, !global.is_null()),
            (CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR, !local.is_null()),
            (CL_MUTABLE_DISPATCH_ARGUMENTS_KHR, !plain.is_empty() || !pointers.is_empty()),
            (CL_MUTABLE_DISPATCH_EXEC_INFO_KHR, !infos.is_empty()),
        ])?;
        self.resize(config.work_dim, offset, global, local)?;
        for &cl_mutable_dispatch_arg_khr { arg_index, arg_size, arg_value } in plain {
            // SAFETY: the value is one for `clSetKernelArg`.
            let value = unsafe { Host::from_c(arg_value, "arg_value") }?;
            arguments::set_in(&mut self.arguments, &self.kernel, arg_index, arg_size, value)?;
        }
        for pointer in pointers {
            let address = pointer.arg_value.expose_provenance() as u64;
            Pointer::new(&self.kernel, pointer.arg_index, address)?.set_in(&mut self.arguments);
        }
        for info in infos {
            // SAFETY: the value is one for `clSetKernelExecInfo`.
            let value = unsafe { <Host>::from_c(info.param_value, "param_value") }?;
            let (name, size) = (info.param_name, info.param_value_size);
            if let Some(buffers) = indirect_buffers(&self.kernel, name, size, &value)? {
                self.arguments.set_indirect(&buffers);
            }
        }
        Ok(())
    }

    fn require_updatable(
        &self,
        fields: [(cl_mutable_dispatch_fields_khr, bool); 5],
    ) -> ClResult<()> {
        for (field, is_changed) in fields {
            require!(
                !is_changed || self.updatable & field != 0,
                CL_INVALID_OPERATION,
                "the field {field:#x} was not recorded as updatable"
            );
        }
        Ok(())
    }

    fn resize(
        &mut self,
        work_dim: cl_uint,
        offset: List<usize>,
        global: List<usize>,
        local: List<usize>,
    ) -> ClResult<()> {
        let (old, dimensions) = (self.grid, self.grid.dimensions);
        require!(
            work_dim == 0 || work_dim == dimensions,
            CL_INVALID_OPERATION,
            "work_dim is {work_dim}, but the command was recorded with {dimensions}"
        );
        self.grid = Grid {
            offset: launch::sides(offset, dimensions, 0).unwrap_or(old.offset),
            global: launch::sides(global, dimensions, 1).unwrap_or(old.global),
            local: launch::sides(local, dimensions, 1).or(old.local),
            ..old
        };
        let is_uniform = |grid: &Grid| {
            let divides =
                |local: [u64; 3]| (0..3).all(|i| grid.global[i].is_multiple_of(local[i].max(1)));
            grid.local.is_none_or(divides)
        };
        require!(
            is_uniform(&self.grid) == is_uniform(&old),
            CL_INVALID_OPERATION,
            "the new sizes change whether the work-groups are uniform"
        );
        Ok(())
    }
}

/// # Safety
/// `start` is null, or has `count` entries that stay valid for `'a`.
unsafe fn counted<'a, T>(start: *const T, count: cl_uint, name: &'static str) -> ClResult<&'a [T]> {
    // SAFETY: the caller's promise.
    unsafe { List::new(start, name).counted(count, CL_INVALID_VALUE) }
}

/// The fields that `properties` lets the application change.
fn updatable_fields(
    properties: Properties<cl_command_properties_khr>,
) -> ClResult<cl_mutable_dispatch_fields_khr> {
    let mut updatable = FIELDS;
    for &[name, value] in properties.pairs(CL_INVALID_VALUE)? {
        match name {
            CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR if value & !FIELDS == 0 => updatable = value,
            CL_MUTABLE_DISPATCH_ASSERTS_KHR if value & !ASSERTS == 0 => {}
            _ => refuse!(CL_INVALID_VALUE, "properties cannot have {name:#x} as {value:#x}"),
        }
    }
    Ok(updatable)
}

#[cl_entry(clCommandNDRangeKernelKHR)]
fn record_launch(
    recorder: Recorder,
    kernel: Handle<Kernel>,
    work_dim: cl_uint,
    global_work_offset: List<usize>,
    global_work_size: List<usize>,
    local_work_size: List<usize>,
    mut sync_points: SyncPoints,
) -> ClResult<()> {
    let (buffer, mutable_handle) = (recorder.buffer, mem::take(&mut sync_points.mutable_handle));
    let fields = updatable_fields(recorder.properties)?;
    let updatable = if buffer.is_mutable && mutable_handle.is_wanted() { fields } else { 0 };
    let grid = launch::grid(work_dim, global_work_offset, global_work_size, local_work_size)?;
    let arguments = lock(&kernel.arguments).clone();
    let dispatch = Dispatch { kernel: kernel.share(), arguments, grid, updatable };
    let index = recorder.add(dispatch.into_step(&buffer.queue)?, sync_points)?;
    if mutable_handle.is_wanted() {
        let command = Shared::new(MutableCommand {
            recording: Arc::clone(&buffer.recording),
            index,
            buffer: buffer.raw().into(),
            queue: buffer.queue.clone(),
            properties_as_given: recorder.properties.as_given(),
        });
        mutable_handle.set(command.raw());
        lock(&buffer.mutable_commands).push(command);
    }
    Ok(())
}

/// Works on copies, so that a refusal changes nothing.
#[cl_entry(clUpdateMutableCommandsKHR)]
fn update(
    command_buffer: Handle<CommandBuffer>,
    num_configs: cl_uint,
    config_types: List<cl_command_buffer_update_type_khr>,
    configs: List<*const c_void>,
) -> ClResult<()> {
    let is_open = matches!(lock(&command_buffer.recording).state, State::Recording);
    require!(!is_open, CL_INVALID_OPERATION, "command_buffer is not finalized");
    require!(
        command_buffer.is_mutable,
        CL_INVALID_OPERATION,
        "command_buffer was made without CL_COMMAND_BUFFER_MUTABLE_KHR"
    );
    // SAFETY: both arrays have `num_configs` entries.
    let (types, configs) = unsafe {
        (
            config_types.counted(num_configs, CL_INVALID_VALUE)?,
            configs.counted(num_configs, CL_INVALID_VALUE)?,
        )
    };
    let mut changed = BTreeMap::new();
    for (at, (&config_type, &config)) in types.iter().zip(configs).enumerate() {
        require!(
            config_type == CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR && !config.is_null(),
            CL_INVALID_VALUE,
            "configs[{at}] is not a cl_mutable_dispatch_config_khr"
        );
        // SAFETY: its type says what it is.
        let config = unsafe { config.cast::<cl_mutable_dispatch_config_khr>().read_unaligned() };
        // SAFETY: the command is null or a handle.
        let command = unsafe { Handle::<MutableCommand>::from_c(config.command, "command") }?;
        require!(
            Arc::ptr_eq(&command.recording, &command_buffer.recording),
            CL_INVALID_MUTABLE_COMMAND_KHR,
            "the command of configs[{at}] is of another command buffer"
        );
        // SAFETY: the application passes what the specification asks for.
        unsafe {
            changed.entry(command.index).or_insert_with(|| command.dispatch()).apply(&config)
        }?;
    }
    let prepare = |(index, dispatch): (usize, Dispatch)| {
        Ok((index, dispatch.into_step(&command_buffer.queue)?))
    };
    let mut steps = changed.into_iter().map(prepare).collect::<ClResult<Vec<_>>>()?;

    // The old steps outlive the lock, since freeing their memory may call the application back.
    let mut recording = lock(&command_buffer.recording);
    steps.iter_mut().for_each(|(index, step)| mem::swap(&mut recording.steps[*index], step));
    recording.state = recording.finalized();
    Ok(())
}

#[cl_entry(clGetMutableCommandInfoKHR)]
fn info(
    command: Handle<MutableCommand>,
    param_name: cl_mutable_command_info_khr,
    out: InfoOut,
) -> ClResult<()> {
    let Dispatch { kernel, grid, .. } = command.dispatch();
    let used = ..grid.dimensions as usize;
    match param_name {
        CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR => out.put(command.queue.raw()),
        CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR => out.put(command.buffer.pointer()),
        CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR => out.put(CL_COMMAND_NDRANGE_KERNEL),
        CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR => out.put_slice(&command.properties_as_given),
        CL_MUTABLE_DISPATCH_KERNEL_KHR => out.put(kernel.raw()),
        CL_MUTABLE_DISPATCH_DIMENSIONS_KHR => out.put(grid.dimensions),
        CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR => out.put_slice(&grid.offset[used]),
        CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR => out.put_slice(&grid.global[used]),
        CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR => {
            out.put_slice(&grid.local.unwrap_or_default()[used])
        }
        _ => unknown_query(param_name),
    }
}

//! `cl_khr_command_buffer`: commands that are checked and prepared once, and enqueued as one.
//!
//! They run in the order of their recording, which meets every sync-point. An enqueued run keeps the
//! commands as they were at that moment, so any use may be simultaneous.

pub mod mutable;
pub mod record;

use std::sync::{Arc, Mutex};

use heddle_runtime::{Batch, Command};
use opencl_sys::*;

use self::mutable::{Dispatch, MutableCommand};
use crate::context::Context;
use crate::edge::*;
use crate::enqueue::Events;
use crate::lock;
use crate::queue::Queue;

pub const CAPABILITIES: cl_device_command_buffer_capabilities_khr =
    CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR
        | CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR;

/// `opencl_sys` has this one wrong.
const CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR: cl_command_buffer_properties_khr = 0x12b7;

pub struct CommandBuffer {
    /// The other holders are the mutable commands.
    recording: Arc<Mutex<Recording>>,
    mutable_commands: Mutex<Vec<Shared<MutableCommand>>>,
    queue: Shared<Queue>,
    is_mutable: bool,
    properties_as_given: Box<[cl_command_buffer_properties_khr]>,
}

#[derive(Default)]
struct Recording {
    /// A sync-point is an index into these, plus 1.
    steps: Vec<Step>,
    state: State,
}

#[derive(Default)]
enum State {
    #[default]
    Recording,
    /// A launch still lacks an argument.
    Finalized,
    Executable(Batch),
}

struct Step {
    /// A launch has none until all its arguments are set.
    command: Option<Arc<Command>>,
    /// What a launch is made from.
    dispatch: Option<Dispatch>,
}

impl Kind for CommandBuffer {
    const TAG: [u8; 4] = *b"cbuf";
    const NOUN: &str = "a command buffer";
    const INVALID: cl_int = CL_INVALID_COMMAND_BUFFER_KHR;

    fn context(this: Handle<Self>) -> Option<Handle<Context>> {
        Some(this.get().queue.context.handle())
    }
}

reference_counted!(command_buffer: CommandBuffer, clRetainCommandBufferKHR, clReleaseCommandBufferKHR);

impl Recording {
    fn require_open(&self) -> ClResult<()> {
        let is_open = matches!(self.state, State::Recording);
        require!(is_open, CL_INVALID_OPERATION, "command_buffer has been finalized");
        Ok(())
    }

    /// The state that the steps amount to, once there will be no more.
    fn finalized(&self) -> State {
        let batch: Option<_> = self.steps.iter().map(|step| step.command.clone()).collect();
        batch.map_or(State::Finalized, State::Executable)
    }
}

#[cl_entry(clCreateCommandBufferKHR)]
fn create(
    queues: Handles<Queue>,
    properties: Properties<cl_command_buffer_properties_khr>,
) -> ClResult<Shared<CommandBuffer>> {
    let [queue] = queues else { refuse!(CL_INVALID_VALUE, "num_queues must be 1") };
    let mut is_mutable = false;
    for &[name, value] in properties.pairs(CL_INVALID_VALUE)? {
        let known = match name {
            CL_COMMAND_BUFFER_FLAGS_KHR => {
                is_mutable = value & CL_COMMAND_BUFFER_MUTABLE_KHR != 0;
                CL_COMMAND_BUFFER_MUTABLE_KHR | CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR
            }
            CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR => mutable::ASSERTS,
            _ => refuse!(CL_INVALID_VALUE, "properties has the unknown name {name:#x}"),
        };
        require!(
            value & !known == 0,
            CL_INVALID_VALUE,
            "properties cannot have {name:#x} as {value:#x}"
        );
    }
    Ok(Shared::new(CommandBuffer {
        recording: Arc::default(),
        mutable_commands: Mutex::default(),
        queue: queue.share(),
        is_mutable,
        properties_as_given: properties.as_given(),
    }))
}

#[cl_entry(clFinalizeCommandBufferKHR)]
fn finalize(command_buffer: Handle<CommandBuffer>) -> ClResult<()> {
    let mut recording = lock(&command_buffer.recording);
    recording.require_open()?;
    recording.state = recording.finalized();
    Ok(())
}

/// A count and an array of queues, which this one call declares without `const`.
pub struct Queues<'a>(Handles<'a, Queue>);

impl FromC for Queues<'_> {
    type C = (cl_uint, *mut cl_command_queue);

    unsafe fn from_c((count, list): Self::C, name: &'static str) -> ClResult<Self> {
        // SAFETY: the caller passes a count and an array of handles.
        unsafe { Handles::from_c((count, list), name) }.map(Self)
    }

    unsafe fn show((count, list): Self::C, name: &'static str, shown: &mut Shown) {
        // SAFETY: as above.
        unsafe { Handles::<Queue>::show((count, list), name, shown) }
    }
}

#[cl_entry(clEnqueueCommandBufferKHR)]
fn enqueue(queues: Queues, command_buffer: Handle<CommandBuffer>, events: Events) -> ClResult<()> {
    let own = &command_buffer.get().queue;
    let queue = match *queues.0 {
        [] => own.handle(),
        [queue] => queue,
        _ => refuse!(CL_INVALID_VALUE, "num_queues must be 0 or 1"),
    };
    own.context.require_same(&queue.context, "queues[0]")?;
    require!(
        queue.device.handle() == own.device.handle(),
        CL_INVALID_DEVICE,
        "queues[0] is of another device than command_buffer"
    );
    let batch = match &lock(&command_buffer.recording).state {
        State::Recording => refuse!(CL_INVALID_OPERATION, "command_buffer is not finalized"),
        State::Finalized => {
            refuse!(CL_INVALID_OPERATION, "a kernel of command_buffer lacks an argument")
        }
        State::Executable(batch) => batch.clone(),
    };
    events.enqueue(queue, CL_COMMAND_COMMAND_BUFFER_KHR, Command::Batch(batch))
}

#[cl_entry(clGetCommandBufferInfoKHR)]
fn info(
    command_buffer: Handle<CommandBuffer>,
    param_name: cl_command_buffer_info_khr,
    out: InfoOut,
) -> ClResult<()> {
    match param_name {
        CL_COMMAND_BUFFER_NUM_QUEUES_KHR => out.put(1_u32),
        CL_COMMAND_BUFFER_QUEUES_KHR => out.put(command_buffer.queue.raw()),
        CL_COMMAND_BUFFER_CONTEXT_KHR => out.put(command_buffer.queue.context.raw()),
        CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR => out.put(command_buffer.reference_count()),
        CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR => {
            out.put_slice(&command_buffer.properties_as_given)
        }
        CL_COMMAND_BUFFER_STATE_KHR => out.put(match lock(&command_buffer.recording).state {
            State::Recording => CL_COMMAND_BUFFER_STATE_RECORDING_KHR,
            State::Finalized => CL_COMMAND_BUFFER_STATE_FINALIZED_KHR,
            State::Executable(_) => CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR,
        }),
        _ => unknown_query(param_name),
    }
}

//! Streams: their handles and properties. `order` says when their work runs.

mod host;
mod order;
mod values;

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use heddle_runtime::{Event, Queue};
pub use host::in_host_function;
pub use order::*;

use crate::context::{Context, ContextHandle};
use crate::device::Ordinal;
use crate::driver::{self, FUSE};
use crate::edge::sys::CUlaunchAttributeID::*;
use crate::edge::sys::CUstream_flags::CU_STREAM_NON_BLOCKING;
use crate::edge::sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
use crate::edge::sys::CUstreamCaptureStatus::{self, CU_STREAM_CAPTURE_STATUS_NONE};
use crate::edge::*;
use crate::lock;

/// The least urgent and the most urgent. Priorities are hints, and streams take turns regardless.
const PRIORITIES: [i32; 2] = [0, -5];

pub struct Stream {
    pub context: &'static Context,
    coupling: Coupling,
    queue: Queue,
    /// The event of the queue's last command, if that has one. It is locked while enqueuing.
    end: Mutex<Option<Event>>,
    /// No more work will come.
    is_retired: AtomicBool,
    id: usize,
    priority: AtomicI32,
    /// The attributes that only tune a GPU, by their place in [`HINTS`].
    hints: Mutex<[Hint; HINTS.len()]>,
}

kind!(Stream, "stream");

#[derive(Clone, Copy, PartialEq, Eq)]
enum Coupling {
    Legacy,
    /// Takes turns with the legacy stream.
    Blocking,
    NonBlocking,
}

/// The start of a `CUlaunchAttributeValue`, which holds all that a stream has of it.
type Hint = [u32; 8];

const HINTS: [sys::CUlaunchAttributeID; 4] = [
    CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY,
    CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
    CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP,
    CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN,
];

impl Stream {
    fn new(context: &'static Context, coupling: Coupling, priority: i32) -> Self {
        let mut hints = [Hint::default(); HINTS.len()];
        // That stands for the context's way to wait.
        hints[0][0] = u32::MAX;
        Self {
            context,
            coupling,
            queue: Queue::fused(context.device, &FUSE),
            end: Mutex::default(),
            is_retired: AtomicBool::new(false),
            id: unique_number(),
            priority: AtomicI32::new(nearest_priority(priority)),
            hints: Mutex::new(hints),
        }
    }

    fn retire(&self) {
        self.is_retired.store(true, Relaxed);
    }

    pub fn is_legacy(&self) -> bool {
        self.coupling == Coupling::Legacy
    }

    /// The calling thread's own default stream in `context`.
    fn per_thread(context: &'static Context) -> Arc<Self> {
        struct Own(Arc<Stream>);
        impl Drop for Own {
            fn drop(&mut self) {
                self.0.retire();
            }
        }
        thread_local! {
            static OWN: RefCell<Vec<Own>> = const { RefCell::new(Vec::new()) };
        }
        let find_or_make = |own: &RefCell<Vec<Own>>| {
            let mut own = own.borrow_mut();
            own.retain(|Own(stream)| !stream.is_retired.load(Relaxed));
            let index = own.iter().position(|Own(it)| it.context == context).unwrap_or_else(|| {
                own.push(Own(context.schedule.admit(Self::new(context, Coupling::Blocking, 0))));
                own.len() - 1
            });
            own[index].0.clone()
        };
        // A thread that is ending has lost its stream. The legacy one waits for that one's work.
        OWN.try_with(find_or_make).unwrap_or_else(|_| Schedule::legacy(context).clone())
    }
}

fn nearest_priority(wanted: i32) -> i32 {
    wanted.clamp(PRIORITIES[1], PRIORITIES[0])
}

/// A handle to a stream, or the name of a default stream of the current context.
#[derive(Clone, Copy)]
pub struct StreamName {
    raw: usize,
    null_is_per_thread: bool,
}

impl FromC for StreamName {
    type C = usize;

    #[inline]
    unsafe fn from_c(raw: usize, parameter: Parameter) -> Self {
        Self { raw, null_is_per_thread: parameter.per_thread }
    }
}

impl StreamName {
    const NULL: usize = 0;
    const LEGACY: usize = 1;
    const PER_THREAD: usize = 2;

    /// Another name, as the same entry point would understand it.
    pub fn sibling(self, raw: usize) -> Self {
        Self { raw, ..self }
    }

    /// The stream, which can take work.
    #[inline]
    pub fn get(self) -> CuResult<Arc<Stream>> {
        match self.raw {
            Self::NULL if self.null_is_per_thread => Ok(Stream::per_thread(Context::current()?)),
            Self::NULL | Self::LEGACY => Ok(Schedule::legacy(Context::current()?).clone()),
            Self::PER_THREAD => Ok(Stream::per_thread(Context::current()?)),
            raw => {
                let stream = Handle::<Stream>::from_number(raw).get()?;
                stream.context.usable()?;
                Ok(stream)
            }
        }
    }
}

/// The null stream, for an entry point that has no parameter for a stream. It stands last, where
/// it takes the place of an argument that the caller does not pass.
#[derive(Clone, Copy)]
pub struct DefaultStream(pub StreamName);

impl FromC for DefaultStream {
    type C = ();

    #[inline]
    unsafe fn from_c((): (), parameter: Parameter) -> Self {
        Self(StreamName { raw: StreamName::NULL, null_is_per_thread: parameter.per_thread })
    }
}

#[cu_entry(cuStreamCreate)]
fn create(stream: Out<Handle<Stream>>, flags: u32) -> CuResult<()> {
    create_with_priority(stream, flags, 0)
}

#[cu_entry(cuStreamCreateWithPriority)]
fn create_with_priority(stream: Out<Handle<Stream>>, flags: u32, priority: i32) -> CuResult<()> {
    driver::ready()?;
    let coupling = match flags {
        0 => Coupling::Blocking,
        _ if flags == CU_STREAM_NON_BLOCKING as u32 => Coupling::NonBlocking,
        _ => refuse!(CUDA_ERROR_INVALID_VALUE, "flags is {flags:#x}"),
    };
    stream.put_with(|| {
        let context = Context::current()?;
        Ok(Handle::reserve().bind(context.schedule.admit(Stream::new(context, coupling, priority))))
    })
}

/// Returns at once. The stream's work goes on.
#[cu_entry(cuStreamDestroy, cuStreamDestroy_v2)]
fn destroy(stream: Handle<Stream>) -> CuResult<()> {
    stream.get()?.context.usable()?;
    stream.remove()?.retire();
    Ok(())
}

#[cu_entry(cuStreamQuery, cuStreamQuery_ptsz)]
fn query(stream: StreamName) -> CuResult<()> {
    let is_done = stream.get()?.unfinished().is_empty();
    FUSE.check()?;
    if is_done { Ok(()) } else { Err(Refusal::NOT_READY) }
}

#[cu_entry(cuStreamSynchronize, cuStreamSynchronize_ptsz)]
fn synchronize(stream: StreamName) -> CuResult<()> {
    wait_for(&stream.get()?.unfinished())
}

#[cu_entry(cuCtxGetStreamPriorityRange)]
fn priority_range(least: Out<i32>, greatest: Out<i32>) -> CuResult<()> {
    Context::current()?;
    least.offer(PRIORITIES[0]);
    greatest.offer(PRIORITIES[1]);
    Ok(())
}

#[cu_entry(cuStreamGetPriority, cuStreamGetPriority_ptsz)]
fn priority(stream: StreamName, priority: Out<i32>) -> CuResult<()> {
    priority.put(stream.get()?.priority.load(Relaxed))
}

#[cu_entry(cuStreamGetFlags, cuStreamGetFlags_ptsz)]
fn flags(stream: StreamName, flags: Out<u32>) -> CuResult<()> {
    let is_apart = stream.get()?.coupling == Coupling::NonBlocking;
    flags.put(if is_apart { CU_STREAM_NON_BLOCKING as u32 } else { 0 })
}

#[cu_entry(cuStreamGetId, cuStreamGetId_ptsz)]
fn id(stream: StreamName, id: Out<usize>) -> CuResult<()> {
    id.put(stream.get()?.id)
}

#[cu_entry(cuStreamGetDevice, cuStreamGetDevice_ptsz)]
fn device(stream: StreamName, device: Out<Ordinal>) -> CuResult<()> {
    stream.get()?;
    device.put(Ordinal::ONLY)
}

#[cu_entry(cuStreamGetCtx, cuStreamGetCtx_ptsz)]
fn context(stream: StreamName, context: Out<ContextHandle>) -> CuResult<()> {
    context.put(stream.get()?.context.handle)
}

#[cu_entry(cuStreamGetCtx_v2, cuStreamGetCtx_v2_ptsz)]
fn contexts(stream: StreamName, context: Out<ContextHandle>, green: Out<usize>) -> CuResult<()> {
    context.offer(stream.get()?.context.handle);
    green.offer(0);
    Ok(())
}

#[cu_entry(cuStreamGetGreenCtx)]
fn green_context(stream: StreamName, green: Out<usize>) -> CuResult<()> {
    stream.get()?;
    green.put(0)
}

#[cu_entry(cuStreamGetAttribute, cuStreamGetAttribute_ptsz)]
fn attribute(stream: StreamName, attribute: u32, value: Out<Hint>) -> CuResult<()> {
    let stream = stream.get()?;
    if attribute == CU_LAUNCH_ATTRIBUTE_PRIORITY as u32 {
        return value.put([stream.priority.load(Relaxed) as u32, 0, 0, 0, 0, 0, 0, 0]);
    }
    value.put(lock(&stream.hints)[place_of_hint(attribute)?])
}

#[cu_entry(cuStreamSetAttribute, cuStreamSetAttribute_ptsz)]
fn set_attribute(stream: StreamName, attribute: u32, value: In<Hint>) -> CuResult<()> {
    let (stream, value) = (stream.get()?, value.get()?);
    if attribute == CU_LAUNCH_ATTRIBUTE_PRIORITY as u32 {
        stream.priority.store(nearest_priority(value[0] as i32), Relaxed);
    } else {
        lock(&stream.hints)[place_of_hint(attribute)?] = value;
    }
    Ok(())
}

fn place_of_hint(attribute: u32) -> CuResult<usize> {
    let place = HINTS.iter().position(|&hint| hint as u32 == attribute);
    place.ok_or_else(|| refusal!(CUDA_ERROR_INVALID_VALUE, "a stream has no attribute {attribute}"))
}

#[cu_entry(cuStreamCopyAttributes, cuStreamCopyAttributes_ptsz)]
fn copy_attributes(to: StreamName, from: StreamName) -> CuResult<()> {
    let (to, from) = (to.get()?, from.get()?);
    let hints = *lock(&from.hints);
    *lock(&to.hints) = hints;
    to.priority.store(from.priority.load(Relaxed), Relaxed);
    Ok(())
}

// There are no graphs, but libraries ask about capture before they do what it would forbid.

#[cu_entry(
    cuStreamIsCapturing,
    cuStreamIsCapturing_ptsz,
    cuStreamGetCaptureInfo,
    cuStreamGetCaptureInfo_ptsz,
    cuStreamGetCaptureInfo_v2,
    cuStreamGetCaptureInfo_v2_ptsz,
    cuStreamGetCaptureInfo_v3,
    cuStreamGetCaptureInfo_v3_ptsz
)]
fn capture_status(stream: StreamName, status: Out<CUstreamCaptureStatus>) -> CuResult<()> {
    stream.get()?;
    status.put(CU_STREAM_CAPTURE_STATUS_NONE)
}

#[cu_entry(cuThreadExchangeStreamCaptureMode)]
fn exchange_capture_mode(mode: Out<u32>) -> CuResult<()> {
    thread_local! {
        static MODE: Cell<u32> = const { Cell::new(0) };
    }
    let wanted = driver::ready().and(mode.get())?;
    require!(wanted <= CU_STREAM_CAPTURE_MODE_RELAXED as u32, "{wanted} is no mode of capture");
    mode.put(MODE.replace(wanted))
}

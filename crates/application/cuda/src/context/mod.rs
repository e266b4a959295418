//! Contexts, which own streams, events, modules and memory.
//!
//! A context can be current to any thread when it is destroyed, and the primary one comes back to
//! life under its old handle. So the few words of a context itself are never freed.

mod primary;
mod settings;
mod stack;

use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use heddle_runtime::Device;

use self::settings::{Settings, checked_flags};
pub use self::settings::{check_bank_size, check_cache_preference};
use crate::device::Ordinal;
use crate::driver::{self, FUSE};
use crate::edge::*;
use crate::event::Event;
use crate::stream::Schedule;
use crate::{lock, memory, module};

/// What `cuCtxGetApiVersion` gives for every context with 64-bit addresses.
const API_VERSION: u32 = 3020;

static LIVING: Mutex<Vec<&Context>> = Mutex::new(Vec::new());

pub struct Context {
    pub device: &'static dyn Device,
    pub handle: ContextHandle,
    pub schedule: Schedule,
    is_alive: AtomicBool,
    /// Changes each time that the context comes to life.
    id: AtomicUsize,
    /// Counts `cuCtxCreate` and `cuCtxAttach` against `cuCtxDetach`.
    users: AtomicU32,
    settings: Mutex<Settings>,
}

pub type ContextHandle = Handle<&'static Context>;

kind!(&'static Context, "context");

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl Context {
    /// It is not yet alive.
    fn new(device: &'static dyn Device) -> &'static Self {
        let context = &*Box::leak(Box::new(Self {
            device,
            handle: Handle::reserve(),
            schedule: Schedule::default(),
            is_alive: AtomicBool::new(false),
            id: AtomicUsize::new(0),
            users: AtomicU32::new(1),
            settings: Mutex::default(),
        }));
        context.handle.bind(Arc::new(context));
        context
    }

    fn come_to_life(&'static self) -> CuResult<()> {
        FUSE.check()?;
        self.id.store(unique_number(), Relaxed);
        self.is_alive.store(true, Relaxed);
        lock(&LIVING).push(self);
        Ok(())
    }

    /// Waits for its work, and destroys all that it owns.
    fn end(&'static self) {
        *lock(&self.settings) = Settings::default();
        if self.is_alive.swap(false, Relaxed) {
            self.schedule.end(self);
            lock(&LIVING).retain(|&other| other != self);
            Event::registry().remove_where(|event| event.context == self);
            module::unload_all_of(self);
            memory::free_all_of(self);
        }
    }

    /// The calling thread's context, which can take work.
    #[inline]
    pub fn current() -> CuResult<&'static Self> {
        Self::current_in_any_state()?.usable()
    }

    #[inline]
    fn current_in_any_state() -> CuResult<&'static Self> {
        driver::ready_on_this_thread()?;
        stack::top().ok_or_else(|| {
            refusal!(CUDA_ERROR_INVALID_CONTEXT, "no context is current to this thread")
        })
    }

    /// A context in any state.
    pub fn named(handle: ContextHandle) -> CuResult<&'static Self> {
        driver::ready_on_this_thread()?;
        Ok(*handle.get().map_err(|refusal| refusal.with_code(CUDA_ERROR_INVALID_CONTEXT))?)
    }

    fn named_or_current(handle: ContextHandle) -> CuResult<&'static Self> {
        if handle.is_null() { Self::current_in_any_state() } else { Self::named(handle) }
    }

    /// Every context that is alive.
    pub fn all() -> Vec<&'static Self> {
        lock(&LIVING).clone()
    }

    pub fn is_alive(&self) -> bool {
        self.is_alive.load(Relaxed)
    }

    #[inline]
    fn alive(&self) -> CuResult<&Self> {
        require!(self.is_alive(), CUDA_ERROR_CONTEXT_IS_DESTROYED, "the context is destroyed");
        Ok(self)
    }

    /// Refuses a context that is destroyed, or whose device has stopped.
    #[inline]
    pub fn usable(&self) -> CuResult<&Self> {
        self.alive()?;
        FUSE.check()?;
        Ok(self)
    }

    pub fn id(&self) -> usize {
        self.id.load(Relaxed)
    }

    /// Waits for all its streams.
    pub fn synchronize(&self) -> CuResult<()> {
        crate::stream::wait_for(&self.schedule.unfinished())
    }
}

#[cu_entry(cuCtxCreate, cuCtxCreate_v2)]
fn create(context: Out<ContextHandle>, flags: u32, device: Ordinal) -> CuResult<()> {
    device.get()?;
    context.put_with(|| {
        let flags = checked_flags(flags)?;
        let context = Context::new(driver::ready()?);
        context.come_to_life()?;
        lock(&context.settings).flags = flags;
        stack::push(context);
        Ok(context.handle)
    })
}

#[cu_entry(cuCtxCreate_v3)]
fn create_with_affinity(
    context: Out<ContextHandle>,
    _affinities: Untyped,
    affinity_count: i32,
    flags: u32,
    device: Ordinal,
) -> CuResult<()> {
    let is_plain = affinity_count == 0;
    require!(is_plain, CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY, "a context uses the whole device");
    create(context, flags, device)
}

#[cu_entry(cuCtxCreate_v4)]
fn create_with_parameters(
    context: Out<ContextHandle>,
    parameters: In<sys::CUctxCreateParams>,
    flags: u32,
    device: Ordinal,
) -> CuResult<()> {
    use sys::CUctxCreateParams;
    if !parameters.is_null() {
        let parameters = parameters.copy()?;
        let is_whole = field!(parameters, CUctxCreateParams.numExecAffinityParams as i32) == 0;
        require!(is_whole, CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY, "a context uses the whole device");
        let is_alone = field!(parameters, CUctxCreateParams.cigParams as usize) == 0;
        require!(is_alone, CUDA_ERROR_NOT_SUPPORTED, "a context cannot share with graphics");
    }
    create(context, flags, device)
}

#[cu_entry(cuCtxDestroy, cuCtxDestroy_v2)]
fn destroy(context: ContextHandle) -> CuResult<()> {
    driver::ready_on_this_thread()?;
    require!(!context.is_null(), "the context is null");
    let context = Context::named(context)?.alive()?;
    require!(
        !context.is_primary(),
        CUDA_ERROR_INVALID_CONTEXT,
        "release a primary context instead"
    );
    context.end();
    if stack::top() == Some(context) {
        stack::pop();
    }
    Ok(())
}

#[cu_entry(cuCtxAttach)]
fn attach(context: Out<ContextHandle>, flags: u32) -> CuResult<()> {
    let current = Context::current()?;
    require!(flags == 0, "flags is {flags:#x}, and must be 0");
    context.put(current.handle)?;
    current.users.fetch_add(1, Relaxed);
    Ok(())
}

#[cu_entry(cuCtxDetach)]
fn detach(context: ContextHandle) -> CuResult<()> {
    let current = Context::current_in_any_state()?.alive()?;
    require!(current.handle == context, CUDA_ERROR_INVALID_CONTEXT, "the context is not current");
    let others_remain = |users| (users > 1).then(|| users - 1);
    current
        .users
        .fetch_update(Relaxed, Relaxed, others_remain)
        .map(drop)
        .or_else(|_| destroy(context))
}

#[cu_entry(cuCtxSynchronize)]
fn synchronize_current() -> CuResult<()> {
    Context::current()?.synchronize()
}

#[cu_entry(cuCtxSynchronize_v2)]
fn synchronize(context: ContextHandle) -> CuResult<()> {
    Context::named_or_current(context)?.usable()?.synchronize()
}

#[cu_entry(cuCtxGetDevice)]
fn device_of_current(device: Out<Ordinal>) -> CuResult<()> {
    device_of(device, Handle::NULL)
}

#[cu_entry(cuCtxGetDevice_v2)]
fn device_of(device: Out<Ordinal>, context: ContextHandle) -> CuResult<()> {
    Context::named_or_current(context)?;
    device.put(Ordinal::ONLY)
}

#[cu_entry(cuCtxGetId)]
fn id(context: ContextHandle, id: Out<usize>) -> CuResult<()> {
    id.put(Context::named_or_current(context)?.alive()?.id())
}

#[cu_entry(cuCtxGetApiVersion)]
fn api_version(context: ContextHandle, version: Out<u32>) -> CuResult<()> {
    let is_alive = Context::named_or_current(context)?.is_alive();
    require!(is_alive, CUDA_ERROR_INVALID_CONTEXT, "the context is destroyed");
    version.put(API_VERSION)
}

#[cu_entry(cuCtxEnablePeerAccess)]
fn enable_peer_access(peer: ContextHandle, _flags: u32) -> CuResult<()> {
    Context::current().and(Context::named(peer))?;
    refuse!(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, "a device is not its own peer")
}

#[cu_entry(cuCtxDisablePeerAccess)]
fn disable_peer_access(peer: ContextHandle) -> CuResult<()> {
    Context::current().and(Context::named(peer))?;
    refuse!(CUDA_ERROR_PEER_ACCESS_NOT_ENABLED, "a device is not its own peer")
}

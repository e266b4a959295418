//! Streams, and the events that mark places in them.

use std::any::Any;
use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock};

use heddle_runtime::locks::lock;
use heddle_runtime::{Command, Error, Fault, Issued, Mark, Stream, log, now, poll_until};

use crate::context::{Context, Current};
use crate::driver::sys::CUevent_flags::{CU_EVENT_DEFAULT, CU_EVENT_DISABLE_TIMING};
use crate::driver::sys::CUresult::CUDA_ERROR_NOT_READY;
use crate::driver::{Driver, Handle, Status, call};
use crate::kernel::Burst;
use crate::signal::Signal;
use crate::{Gpu, fill, kernel, transfer};

/// A wait that is longer than this asks the driver too, as nothing else tells of a fault.
const SIGNAL_ONLY_NS: u64 = 50_000;

pub(crate) struct GpuStream {
    gpu: &'static Gpu,
    /// It is made for the first command, which can report a failure.
    handle: OnceLock<Result<Handle, Error>>,
    burst: Mutex<Burst>,
}

/// A stream, with its context current.
pub(crate) struct Open {
    pub(crate) gpu: &'static Gpu,
    pub(crate) context: &'static Context,
    pub(crate) handle: Handle,
    current: Current,
}

impl GpuStream {
    pub(crate) fn new(gpu: &'static Gpu) -> Self {
        Self { gpu, handle: OnceLock::new(), burst: Mutex::default() }
    }

    /// The stream has every launch so far, also those that were held back.
    #[inline]
    pub(crate) fn open(&self) -> Result<Open, Error> {
        let stream = self.open_in_burst()?;
        lock(&self.burst).end(&stream).map(|()| stream)
    }

    #[inline]
    fn open_in_burst(&self) -> Result<Open, Error> {
        let context = self.gpu.context()?;
        let current = context.enter()?;
        let handle = self.handle.get_or_init(|| current.new_stream()).clone()?;
        Ok(Open { gpu: self.gpu, context, handle, current })
    }
}

impl Stream for GpuStream {
    fn issue(&self, command: &Command) -> Result<Issued, Error> {
        if let Command::Launch(launch) = command {
            return kernel::issue(&self.open_in_burst()?, &mut lock(&self.burst), launch);
        }
        let stream = &self.open()?;
        match command {
            Command::Copy { from, to, size }
                if !(transfer::is_on_host(from) && transfer::is_on_host(to)) =>
            {
                transfer::copy(stream, from, to, *size)
            }
            Command::Fill { to, size, pattern } if !transfer::is_on_host(to) => {
                fill::issue(stream, to, *size, pattern.bytes()).map(|()| Issued::InFlight)
            }
            // With shared virtual memory, a queue may be given work that never leaves the host.
            _ => {
                stream.wait().and_then(|()| self.gpu.host.execute(command)).map(|()| Issued::Ended)
            }
        }
    }

    fn start_held(&self) {
        // If the stream cannot be opened, its next use says so.
        if let Ok(stream) = self.open_in_burst() {
            lock(&self.burst).start_held(&stream);
        }
    }

    fn mark(&self, is_timed: bool) -> Result<Arc<dyn Mark>, Fault> {
        Ok(Arc::new(self.open().and_then(|stream| stream.mark(is_timed)).map_err(fault)?))
    }

    fn wait_for(&self, mark: &dyn Mark) -> Result<(), Fault> {
        let stream = self.open().map_err(fault)?;
        // SAFETY: both are live. The wait is for the event as it is now, whatever becomes of it.
        unsafe { call!(stream, cuStreamWaitEvent(stream.handle, Event::of(mark).handle, 0)) }
            .map_err(fault)
    }

    fn finish(&self) -> Result<(), Fault> {
        self.open().and_then(|stream| stream.finish()).map_err(fault)
    }
}

impl Drop for GpuStream {
    fn drop(&mut self) {
        if let Some(Ok(stream)) = self.handle.get().map(|_| self.open_in_burst()) {
            // SAFETY: this is the last use of the stream.
            _ = unsafe { (stream.cuStreamDestroy_v2)(stream.handle) };
        }
    }
}

impl Open {
    /// Waits until the stream is empty.
    pub(crate) fn wait(&self) -> Result<(), Error> {
        poll_until(|| self.poll())
    }

    fn poll(&self) -> Option<Result<(), Error>> {
        // SAFETY: the stream is live.
        outcome(self, unsafe { (self.cuStreamQuery)(self.handle) })
    }

    /// Waits for all commands so far, whatever other threads add.
    fn finish(&self) -> Result<(), Error> {
        let is_ordered = |signal: &Signal| signal.order(&self.current, self.handle).is_ok();
        let Some(signal) = self.context.signals.take().filter(is_ordered) else {
            return self.mark(false)?.wait();
        };
        let ask_from = now() + SIGNAL_ONLY_NS;
        let ask = || (now() > ask_from).then(|| self.poll()).flatten();
        poll_until(|| signal.is_set().then_some(Ok(())).or_else(ask))?;
        self.context.signals.put(signal);
        Ok(())
    }

    pub(crate) fn mark(&self, is_timed: bool) -> Result<Event, Error> {
        Event::record(self.context, &self.current, self.handle, is_timed)
    }

    /// The driver has taken its copy of `bytes` when this returns.
    ///
    /// # Safety
    /// As many bytes at `address` are the GPU's, and may be written.
    pub(crate) unsafe fn send(&self, bytes: &[u8], address: u64) -> Result<(), Error> {
        let source = bytes.as_ptr().expose_provenance() as u64;
        // SAFETY: the caller's promise.
        unsafe { call!(self, cuMemcpyAsync(address, source, bytes.len(), self.handle)) }
    }
}

impl Deref for Open {
    type Target = Driver;

    fn deref(&self) -> &Driver {
        &self.current
    }
}

/// The answer to a query, once there is one.
fn outcome(driver: &Driver, status: Status) -> Option<Result<(), Error>> {
    (!status.is(CUDA_ERROR_NOT_READY)).then(|| driver.check(status, "a query"))
}

fn fault(error: Error) -> Fault {
    match error {
        Error::Failed(fault) => fault,
        error => {
            log(format_args!("{error}"));
            Fault::OutOfResources
        }
    }
}

pub(crate) struct Event {
    context: &'static Context,
    handle: Handle,
    is_timed: bool,
}

impl Event {
    pub(crate) fn record(
        context: &'static Context,
        driver: &Current,
        stream: Handle,
        is_timed: bool,
    ) -> Result<Self, Error> {
        let create = || {
            let mut handle = Handle::default();
            let flags = if is_timed { CU_EVENT_DEFAULT } else { CU_EVENT_DISABLE_TIMING };
            // SAFETY: the place is writable.
            unsafe { call!(driver, cuEventCreate(&mut handle, flags as u32)) }.map(|()| handle)
        };
        let handle = context.events[usize::from(is_timed)].take().map_or_else(create, Ok)?;
        let event = Self { context, handle, is_timed };
        // SAFETY: both are live.
        unsafe { call!(driver, cuEventRecord(handle, stream)) }.map(|()| event)
    }

    fn of(mark: &dyn Mark) -> &Self {
        (mark as &dyn Any).downcast_ref().expect("the mark is of this device")
    }

    pub(crate) fn wait(&self) -> Result<(), Error> {
        Ok(poll_until(|| self.poll())?)
    }

    /// The nanoseconds from `earlier`, or less than 0 if that was later. Both have passed.
    pub(crate) fn after(&self, earlier: &Self) -> Result<i64, Error> {
        let (driver, mut milliseconds) = (self.context.enter()?, 0.0);
        // SAFETY: both are live, and the place is writable.
        unsafe {
            call!(driver, cuEventElapsedTime(&mut milliseconds, earlier.handle, self.handle))
        }?;
        Ok((f64::from(milliseconds) * 1e6) as i64)
    }
}

impl Mark for Event {
    fn poll(&self) -> Option<Result<(), Fault>> {
        let query = || {
            let driver = self.context.enter()?;
            // SAFETY: the event is live.
            outcome(&driver, unsafe { (driver.cuEventQuery)(self.handle) }).transpose()
        };
        query().map_err(fault).transpose()
    }

    fn since(&self, earlier: &dyn Mark) -> (u64, u64) {
        let earlier = Self::of(earlier);
        // The GPU may have failed since, in other work.
        let start = self.context.clock.time_of(self.context, earlier).unwrap_or_else(|_| now());
        (start, self.after(earlier).unwrap_or(0).max(0) as u64)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        self.context.events[usize::from(self.is_timed)].put(self.handle);
    }
}

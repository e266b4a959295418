//! NVIDIA's GPUs as devices, over the CUDA driver.
//!
//! The driver is loaded when someone asks for GPUs, and a GPU's context is made when it first gets
//! work. Nothing here waits inside the driver, which would spin: waits go through `poll_until`.

mod clock;
mod context;
mod describe;
mod driver;
mod fill;
mod helpers;
mod kernel;
mod memory;
mod signal;
mod staging;
mod stream;
mod transfer;

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::{Mutex, OnceLock};

use heddle_abi::Variables;
use heddle_runtime::locks::lock;
use heddle_runtime::{
    Allocation, Command, Description, Device, DeviceKernel, Domain, Error, Issued, KernelSource,
    Stream, Task, log,
};

use crate::context::Context;
use crate::describe::Card;
use crate::driver::Driver;
use crate::helpers::Helpers;
use crate::kernel::GpuKernel;
use crate::stream::GpuStream;

static GPUS: OnceLock<Vec<Gpu>> = OnceLock::new();

/// The GPUs that Heddle can use. `host` is the device that copies within the host's memory.
pub fn devices(host: &'static dyn Device) -> impl Iterator<Item = &'static dyn Device> {
    let find = || {
        if heddle_runtime::check::is_on() {
            log(format_args!("no GPU is used: only the CPU checks kernels"));
            return Vec::new();
        }

        let cards = Driver::load().and_then(Card::all).unwrap_or_else(|reason| {
            log(format_args!("no GPU is used: {reason}"));
            Vec::new()
        });
        cards.into_iter().enumerate().map(|(index, card)| Gpu::new(index, card, host)).collect()
    };
    GPUS.get_or_init(find).iter().map(|gpu| gpu as _)
}

struct Gpu {
    index: usize,
    card: Card,
    host: &'static dyn Device,
    context: OnceLock<Result<Context, Error>>,
    helpers: Helpers,
    /// For commands outside any queue.
    streams: Spares<GpuStream>,
}

impl Gpu {
    fn new(index: usize, card: Card, host: &'static dyn Device) -> Self {
        let (context, helpers, streams) = Default::default();
        Self { index, card, host, context, helpers, streams }
    }

    fn lasting(&self) -> &'static Self {
        &GPUS.get().expect("every GPU is listed")[self.index]
    }

    fn context(&self) -> Result<&'static Context, Error> {
        self.card.driver.require_this_process()?;
        let context = self.lasting().context.get_or_init(|| Context::new(&self.card));
        context.as_ref().map_err(Error::clone)
    }

    /// Lends `work` a stream, and waits for what it has put there.
    fn on_spare_stream(
        &self,
        work: impl FnOnce(&GpuStream) -> Result<Issued, Error>,
    ) -> Result<(), Error> {
        self.context()?;
        let stream = self.streams.take().unwrap_or_else(|| GpuStream::new(self.lasting()));
        if work(&stream)? != Issued::Ended {
            stream.open()?.wait()?;
        }
        self.streams.put(stream);
        Ok(())
    }
}

impl Device for Gpu {
    fn description(&self) -> &Description {
        &self.card.description
    }

    fn allocate(&self, size: usize) -> Result<Box<dyn Allocation>, Error> {
        Ok(Box::new(memory::Pooled::new(self.context()?, size)?))
    }

    fn allocate_shared(&self, size: usize) -> Result<Box<dyn Allocation>, Error> {
        Ok(Box::new(memory::Managed::new(self.context()?, size)?))
    }

    unsafe fn borrow(&self, _: NonNull<u8>, _: usize) -> Result<Box<dyn Allocation>, Error> {
        Err(Error::OutOfResources("a GPU cannot work in the application's memory".into()))
    }

    fn load_variables(&self, variables: &Variables) -> Result<Box<dyn Allocation>, Error> {
        let block = memory::VariableBlock::new(self.context()?, variables)?;
        self.on_spare_stream(|stream| block.initialize(&stream.open()?, variables))?;
        Ok(Box::new(block))
    }

    fn kernel(&self, source: KernelSource) -> Box<dyn DeviceKernel> {
        Box::new(GpuKernel::new(self.lasting(), source))
    }

    /// What only has to be handed to the driver is.
    fn is_brief(&self, command: &Command) -> bool {
        match command {
            Command::Launch(launch) => !kernel::prints(launch),
            Command::Copy { from, to, size } => transfer::needs_no_wait(from, to, *size),
            Command::Fill { to, .. } => !transfer::is_on_host(to),
            _ => unreachable!("the runtime runs other commands itself"),
        }
    }

    fn execute(&self, command: &Command) -> Result<(), Error> {
        self.on_spare_stream(|stream| stream.issue(command))
    }

    fn stream(&'static self) -> Option<Box<dyn Stream>> {
        Some(Box::new(GpuStream::new(self)))
    }

    fn offer(&self, task: Task) {
        match self.card.driver.require_this_process() {
            Ok(()) => self.lasting().helpers.offer(task),
            // The threads stayed with the parent, and every command fails at once.
            Err(_) => task.run(),
        }
    }

    fn reclaim(&self, task: &Task) -> bool {
        self.card.driver.require_this_process().is_ok() && self.helpers.reclaim(task)
    }

    fn assist(&self, _: &Task, _: &dyn Fn() -> bool) {}

    fn admits_this_thread(&self) -> bool {
        true
    }

    fn part(&self, _: Range<u32>) -> Option<&'static dyn Device> {
        None
    }

    fn runs_sharing(&self, _: Domain) -> Vec<u32> {
        Vec::new()
    }
}

/// Things that are costly to make, kept for their next use.
struct Spares<T>(Mutex<Vec<T>>);

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Spares<T> {
    fn take(&self) -> Option<T> {
        lock(&self.0).pop()
    }

    fn put(&self, spare: T) {
        lock(&self.0).push(spare);
    }
}

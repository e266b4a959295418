//! The CPU device: worker pool, code images, launches and copies.

mod arch;
mod grid;
mod kernel;
mod machine;
mod mapping;
mod memory;
mod pool;
mod print;
mod settings;
mod spread;
mod transfer;

use std::ptr::NonNull;
use std::sync::LazyLock;

use heddle_runtime::{
    Allocation, Command, Description, Device, DeviceKernel, Error, KernelSource, Task,
};

use crate::kernel::CpuKernel;
use crate::settings::Settings;
use crate::spread::Workers;

/// The device of this machine. Its threads start when there is work for them.
pub fn device() -> Result<&'static dyn Device, Error> {
    static CPU: LazyLock<Result<Cpu, String>> = LazyLock::new(|| {
        let settings = Settings::from_environment()?;
        let (description, workers) = (machine::describe(&settings), Workers::new(settings.threads));
        Ok(Cpu { settings, description, workers })
    });
    match &*CPU {
        Ok(cpu) => Ok(cpu),
        Err(reason) => Err(Error::Unavailable(reason.clone())),
    }
}

struct Cpu {
    settings: Settings,
    description: Description,
    workers: Workers,
}

impl Device for Cpu {
    fn description(&self) -> &Description {
        &self.description
    }

    fn allocate(&self, size: usize) -> Result<Box<dyn Allocation>, Error> {
        memory::allocate(size).ok_or(Error::OutOfMemory { bytes: size })
    }

    unsafe fn borrow(&self, start: NonNull<u8>, _: usize) -> Result<Box<dyn Allocation>, Error> {
        Ok(memory::borrow(start))
    }

    fn kernel(&self, source: KernelSource) -> Box<dyn DeviceKernel> {
        Box::new(CpuKernel::new(source, self.settings))
    }

    fn is_brief(&self, command: &Command) -> bool {
        match command {
            Command::Launch(launch) => kernel::is_brief(launch),
            Command::Copy { size, .. } | Command::Fill { size, .. } => transfer::is_brief(*size),
            _ => unreachable!("the runtime runs other commands itself"),
        }
    }

    fn execute(&self, command: &Command) -> Result<(), Error> {
        let cache_bytes = self.description.cache_bytes as usize;
        let engine = transfer::Engine { workers: &self.workers, cache_bytes };
        match command {
            Command::Launch(launch) => kernel::run(launch, &self.workers)?,
            Command::Copy { from, to, size } => engine.copy(from, to, *size),
            Command::Fill { to, size, pattern } => engine.fill(to, *size, pattern.bytes()),
            _ => unreachable!("the runtime runs other commands itself"),
        }
        Ok(())
    }

    fn offer(&self, task: Task) {
        self.workers.pool().offer(task);
    }

    fn reclaim(&self, task: &Task) -> bool {
        self.workers.pool().reclaim(task.id())
    }

    fn assist(&self, task: &Task, done: &dyn Fn() -> bool) {
        self.workers.pool().assist(task.id(), done);
    }
}

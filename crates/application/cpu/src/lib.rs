//! The CPU device: worker pool, code images, launches and copies.

mod arch;
mod check;
mod grid;
mod kernel;
mod machine;
mod mapping;
mod memory;
mod pool;

mod services;
mod settings;
mod spread;
mod topology;
mod transfer;
mod variables;

use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::{LazyLock, Mutex, OnceLock};

use heddle_abi::Variables;
use heddle_runtime::locks::lock;
use heddle_runtime::{
    Allocation, Command, Description, Device, DeviceKernel, Domain, Error, KernelSource, Region,
    Size, Task, uuid_of,
};
use rustix::thread::{CpuSet, sched_getaffinity};

use crate::kernel::CpuKernel;
use crate::settings::Settings;
use crate::spread::Workers;
use crate::topology::Unit;

/// The device of this machine. Its threads start when there is work for them.
pub fn device() -> Result<&'static dyn Device, Error> {
    static CPU: LazyLock<Result<Cpu, String>> = LazyLock::new(|| {
        let settings = Settings::from_environment()?;
        Ok(Cpu {
            settings,
            description: machine::describe(&settings),
            workers: Workers::new(settings.threads, None),
            part: None,
            allowed: sched_getaffinity(None).ok(),
        })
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
    /// For a part: which of the whole device's compute units it keeps to.
    part: Option<Range<usize>>,
    allowed: Option<CpuSet>,
}

impl Cpu {
    /// The compute units of the whole device, and which of them are this one's.
    fn units(&self) -> Option<(&'static [Unit], Range<usize>)> {
        // The whole device asks first, since parts come from it.
        static UNITS: OnceLock<Vec<Unit>> = OnceLock::new();
        let allowed = self.allowed.as_ref()?;
        let units = UNITS.get_or_init(|| topology::units(allowed, self.settings.threads));
        Some((units, self.part.clone().unwrap_or(0..units.len())))
    }

    fn keeping_to(&self, part: Range<usize>, cores: CpuSet) -> Self {
        let description = Description {
            uuid: uuid_of(&format!(
                "{}, units {}..{}",
                self.description.name, part.start, part.end
            )),
            compute_units: part.len() as u32,
            ..self.description.clone()
        };
        Self {
            settings: Settings { threads: part.len(), ..self.settings },
            description,
            workers: Workers::new(part.len(), Some(cores)),
            part: Some(part),
            allowed: Some(cores),
        }
    }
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

    fn load_variables(&self, variables: &Variables) -> Result<Box<dyn Allocation>, Error> {
        variables::load(variables).ok_or(Error::OutOfMemory { bytes: variables.size as usize })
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
            Command::Copy { from, to, size } => engine.copy(from, to, *size)?,
            Command::Fill { to, size, pattern } => engine.fill(to, *size, pattern.bytes())?,
            _ => unreachable!("the runtime runs other commands itself"),
        }
        Ok(())
    }

    fn stage(&self, from: Region, to: Region, size: Size) -> Result<(), Error> {
        transfer::Engine { workers: &self.workers, cache_bytes: 0 }.copy(&from, &to, size)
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

    fn admits_this_thread(&self) -> bool {
        self.part.is_none() || self.workers.pool().employs_this_thread()
    }

    fn part(&self, units: Range<u32>) -> Option<&'static dyn Device> {
        // Devices are never freed, so each part is made only once.
        static PARTS: Mutex<BTreeMap<(usize, usize), &Cpu>> = Mutex::new(BTreeMap::new());
        let (all, own) = self.units()?;
        let (start, end) = (own.start + units.start as usize, own.start + units.end as usize);
        assert!(start < end && end <= own.end, "a part has some of its parent's units");
        let make = || self.keeping_to(start..end, topology::affinity(&all[start..end]));
        let mut parts = lock(&PARTS);
        Some(*parts.entry((start, end)).or_insert_with(|| Box::leak(Box::new(make()))))
    }

    fn runs_sharing(&self, domain: Domain) -> Vec<u32> {
        self.units().map_or(Vec::new(), |(all, own)| topology::runs_sharing(&all[own], domain))
    }
}

//! What the runtime asks of a device.

use std::any::Any;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;

use heddle_abi::Variables;

use crate::{ArgumentFacts, Command, Error, Fault, Grid, KernelSource, Region, Size, Task};

/// Devices last as long as the process. All that reaches one has been validated.
pub trait Device: Send + Sync {
    fn description(&self) -> &Description;

    fn allocate(&self, size: usize) -> Result<Box<dyn Allocation>, Error>;

    /// Memory that has one address for the host and for every device.
    fn allocate_shared(&self, size: usize) -> Result<Box<dyn Allocation>, Error> {
        self.allocate(size)
    }

    /// Lets kernels reach the application's own memory.
    ///
    /// # Safety
    /// The bytes stay valid until the allocation is dropped.
    unsafe fn borrow(&self, start: NonNull<u8>, size: usize) -> Result<Box<dyn Allocation>, Error>;

    /// Makes a program's block of variables, with their first values.
    fn load_variables(&self, variables: &Variables) -> Result<Box<dyn Allocation>, Error>;

    /// Is called for every kernel of a program, so it should leave real work for the first launch.
    fn kernel(&self, source: KernelSource) -> Box<dyn DeviceKernel>;

    /// Whether a copy, fill or launch is likely to take less time than handing it to another thread.
    fn is_brief(&self, command: &Command) -> bool;

    /// Returns when a copy, fill or launch is done. Many threads may call this at once.
    fn execute(&self, command: &Command) -> Result<(), Error>;

    /// Like a copy by [`Self::execute`], for bytes that another device reads next. That is quicker
    /// for it if they stay out of this one's caches.
    fn stage(&self, from: Region, to: Region, size: Size) -> Result<(), Error> {
        self.execute(&Command::Copy { from, to, size })
    }

    /// A new stream, if the device works by itself while the host goes on. A queue then gives its
    /// commands to that, and not to [`Self::execute`].
    fn stream(&'static self) -> Option<Box<dyn Stream>> {
        None
    }

    /// Has one of the device's threads call [`Task::run`] soon.
    fn offer(&self, task: Task);

    /// Takes back an offered task, unless a thread has started it.
    fn reclaim(&self, task: &Task) -> bool;

    /// Lends the calling thread to a running task until `done`, or until it would do better to sleep.
    fn assist(&self, task: &Task, done: &dyn Fn() -> bool);

    /// Whether the calling thread may run this device's commands.
    fn admits_this_thread(&self) -> bool;

    /// A device that keeps to some of this one's compute units, if it can be divided. It shares this
    /// one's memory, and runs its launches too.
    fn part(&self, units: Range<u32>) -> Option<&'static dyn Device>;

    /// The lengths of the runs of compute units that share a domain, or nothing if that is not known.
    fn runs_sharing(&self, domain: Domain) -> Vec<u32>;
}

/// Runs copies, fills and launches one after another.
pub trait Stream: Send + Sync {
    /// The command's memory lives until a later mark has passed. If the command reads or writes the
    /// host's memory, that is done when this returns.
    fn issue(&self, command: &Command) -> Result<Issued, Error>;

    /// Starts the commands that are [`Issued::Held`].
    fn start_held(&self);

    /// A mark that passes when all commands so far have ended.
    fn mark(&self, is_timed: bool) -> Result<Arc<dyn Mark>, Fault>;

    /// Holds later commands back until a mark of the same device has passed.
    fn wait_for(&self, mark: &dyn Mark) -> Result<(), Fault>;

    /// Waits until all commands so far have ended. It is quicker than to wait for a new mark.
    fn finish(&self) -> Result<(), Fault>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Issued {
    InFlight,
    /// It is in flight, but starts only with a later use of the stream.
    Held,
    /// So have all earlier commands.
    Ended,
}

pub trait Mark: Any + Send + Sync {
    /// `None` until the mark has passed, or the device has failed.
    fn poll(&self) -> Option<Result<(), Fault>>;

    /// For two timed marks that have passed: when `earlier` did, as a reading of
    /// [`now`](crate::now), and the nanoseconds from then to this one.
    fn since(&self, earlier: &dyn Mark) -> (u64, u64);
}

/// What compute units can have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// A NUMA node.
    Node,
    /// The data cache of a level from 1 to 4.
    Cache(u8),
}

/// An identifier that follows from `name` alone. It is a UUID of version 8.
pub fn uuid_of(name: &str) -> [u8; 16] {
    let mut uuid = [0; 16];
    blake3::Hasher::new().update(name.as_bytes()).finalize_xof().fill(&mut uuid);
    (uuid[6], uuid[8]) = (uuid[6] & 0x0f | 0x80, uuid[8] & 0x3f | 0x80);
    uuid
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// Works in the host's memory.
    #[default]
    Cpu,
    /// Has memory of its own.
    Gpu,
}

#[derive(Clone, Debug, Default)]
pub struct Description {
    pub kind: Kind,
    pub name: String,
    pub vendor: String,
    /// The vendor's PCI number.
    pub vendor_id: u32,
    /// Is the same in every process and release.
    pub uuid: [u8; 16],
    pub compute_units: u32,
    pub clock_mhz: u32,
    pub memory_bytes: u64,
    pub max_allocation_bytes: u64,
    pub cache_bytes: u64,
    pub cache_line_bytes: u32,
    /// The most local memory that a work-group may use.
    pub local_bytes: u64,
    pub max_group_items: u64,
    pub max_group_sides: [u64; 3],
    /// The size of a sub-group unless a kernel requires one, and those that it may require.
    pub sub_group_size: u32,
    pub sub_group_sizes: &'static [u32],
    /// Whether [`Device::allocate_shared`] works.
    pub can_share_memory: bool,
    /// What the address of every allocation is a multiple of.
    pub memory_align: usize,
    pub vector_bytes: u32,
    pub has_fma: bool,
    pub instruction_set: String,
}

/// Bytes that a device can reach. Dropping it frees them.
pub trait Allocation: Send + Sync {
    /// The address that kernels see.
    fn address(&self) -> u64;

    /// The same bytes, if the host can reach them too.
    fn host_pointer(&self) -> Option<NonNull<u8>>;

    /// Whether they are ordinary memory of the host.
    fn is_on_host(&self) -> bool {
        true
    }
}

/// One kernel on one device, with whatever native code it has so far.
pub trait DeviceKernel: Send + Sync {
    fn max_group_items(&self) -> u64;

    fn preferred_multiple(&self) -> u64;

    /// The size of a work-group when the application gives none and the kernel requires none.
    fn choose_local_size(&self, global: [u64; 3]) -> [u64; 3];

    /// Finds or generates code that is right for a launch.
    fn prepare(&self, grid: &Grid, facts: &ArgumentFacts) -> Result<Prepared, Error>;
}

pub struct Prepared {
    /// Has a meaning only to the device that made it.
    pub code: Arc<dyn Any + Send + Sync>,
    /// The size of a work-group, as the device will run it.
    pub local: [u64; 3],
}

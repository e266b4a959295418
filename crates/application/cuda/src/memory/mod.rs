//! The memory that the device can reach, found by address.
//!
//! All of it is the host's own. Its kinds differ only in what the API lets a program do with them.
//! A kernel may reach any of it through any value, so a launch holds none. Memory that is freed
//! lives on instead until the work that was enqueued before has finished.

mod allocate;
mod copy;
mod fill;
mod managed;
mod pointer;
mod pool;

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, RwLock};
use std::thread;
use std::time::Duration;

use heddle_runtime::{Device, Memory, Stage, check};

use self::managed::Advice;
use self::pool::Pool;
use crate::context::Context;
use crate::device::ALIGNMENT;
use crate::edge::*;
use crate::stream::in_host_function;
use crate::{read, write};

/// `CU_DEVICE_INVALID`.
const NO_ORDINAL: i32 = -2;

/// By first address. No two overlap.
static ALLOCATIONS: RwLock<BTreeMap<u64, Arc<Allocation>>> = RwLock::new(BTreeMap::new());
static USED_BYTES: AtomicUsize = AtomicUsize::new(0);
/// How many events still keep freed memory alive.
static DELAYED_FREES: AtomicUsize = AtomicUsize::new(0);
static LARGEST_BYTES: AtomicUsize = AtomicUsize::new(0);

pub struct Allocation {
    pub memory: Memory,
    source: Source,
    /// What a pool gives belongs to no context.
    context: Option<&'static Context>,
    id: usize,
    /// `CU_POINTER_ATTRIBUTE_SYNC_MEMOPS`: calls without a stream wait for their copies and sets.
    is_synchronous: AtomicBool,
}

enum Source {
    Device,
    Pool(Arc<Pool>),
    /// Of a module. It may be `__managed__`, and so in the program's sight.
    Variable,
    /// With the advice for each page, once there is any.
    Managed(Mutex<Vec<Advice>>),
    Pinned {
        is_write_combined: bool,
    },
    Registered {
        is_read_only: bool,
    },
}

impl Allocation {
    /// Gives the memory a place among the allocations, and returns its address.
    fn add(memory: Memory, source: Source, context: Option<&'static Context>) -> CuResult<u64> {
        let (start, size) = (memory.address(), memory.size());
        let is_synchronous = AtomicBool::new(matches!(source, Source::Managed(_)));
        let mut all = write(&ALLOCATIONS);
        let last_before_end = all.range(..start + size as u64).next_back();
        if let Some((_, other)) = last_before_end.filter(|(_, other)| other.end() > start) {
            let code = match other.source {
                Source::Registered { .. } => CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED,
                _ => CUDA_ERROR_INVALID_VALUE,
            };
            refuse!(code, "the device can already reach some of the {size} bytes at {start:#x}");
        }
        check::watch(&memory, matches!(source, Source::Registered { is_read_only: true }));
        LARGEST_BYTES.fetch_max(size, Relaxed);
        let id = unique_number();
        all.insert(start, Arc::new(Self { memory, source, context, id, is_synchronous }));
        Ok(start)
    }

    pub fn add_variable(memory: Memory, context: &'static Context) -> CuResult<u64> {
        Self::add(memory, Source::Variable, Some(context))
    }

    fn end(&self) -> u64 {
        self.memory.address() + self.memory.size() as u64
    }

    /// Whether the API calls it the host's memory.
    fn is_on_host(&self) -> bool {
        matches!(self.source, Source::Pinned { .. } | Source::Registered { .. })
    }

    /// Whether a program may use it only through the API, which then need not wait for its work.
    fn is_out_of_sight(&self) -> bool {
        let is_hidden = matches!(self.source, Source::Device | Source::Pool(_));
        is_hidden && !self.is_synchronous.load(Relaxed)
    }

    fn around(address: u64) -> Option<Arc<Self>> {
        let all = read(&ALLOCATIONS);
        let (_, last) = all.range(..=address).next_back()?;
        (address < last.end()).then(|| last.clone())
    }

    /// The allocation that holds all of a range, and where in it that starts.
    pub fn holding(address: u64, bytes: usize) -> CuResult<(Arc<Self>, usize)> {
        let Some(allocation) = Self::around(address) else {
            refuse!(CUDA_ERROR_INVALID_VALUE, "{address:#x} is in no memory that the device has");
        };
        let offset = allocation.offset_of(address, bytes)?;
        Ok((allocation, offset))
    }

    fn offset_of(&self, address: u64, bytes: usize) -> CuResult<usize> {
        let room = self.end() - address;
        require!(bytes as u64 <= room, "{bytes} bytes at {address:#x} pass the end, after {room}");
        Ok((address - self.memory.address()) as usize)
    }

    fn starting_at(address: u64) -> CuResult<Arc<Self>> {
        let (allocation, offset) = Self::holding(address, 0)?;
        require!(offset == 0, "{address:#x} is {offset} bytes into its allocation");
        Ok(allocation)
    }

    /// Refuses the second of two threads that free it at once.
    fn free(self: Arc<Self>) -> CuResult<()> {
        let address = self.memory.address();
        let was_there = write(&ALLOCATIONS).remove(&address).is_some();
        require!(was_there, "{address:#x} has been freed already");
        if let Source::Pool(pool) = &self.source {
            pool.take_back(self.memory.size());
        }
        outlive_all_work(&self.memory);
        Ok(())
    }

    /// Waits for the work of its context first, as NVIDIA's driver does.
    fn wait_and_free(self: Arc<Self>) -> CuResult<()> {
        self.context.map_or(Ok(()), |context| context.usable()?.synchronize())?;
        self.free()
    }
}

/// Of those that the application has made. It never waits, since it is asked at exit.
pub fn count_allocations() -> usize {
    let is_own = |allocation: &&Arc<Allocation>| !matches!(allocation.source, Source::Variable);
    ALLOCATIONS.try_read().map_or(0, |all| all.values().filter(is_own).count())
}

/// No kernel can reach a larger object than this.
pub fn largest_bytes() -> usize {
    LARGEST_BYTES.load(Relaxed)
}

pub fn free_variable(address: u64) {
    // Its context may have taken it along.
    let _ = Allocation::starting_at(address).and_then(Allocation::free);
}

pub fn free_all_of(context: &Context) {
    let owned = |_: &u64, it: &mut Arc<Allocation>| it.context == Some(context);
    let freed: Vec<_> = write(&ALLOCATIONS).extract_if(.., owned).collect();
    freed.iter().for_each(|(_, allocation)| outlive_all_work(&allocation.memory));
}

fn outlive_all_work(memory: &Memory) {
    for event in Context::all().iter().flat_map(|context| context.schedule.unfinished()) {
        let memory = memory.clone();
        DELAYED_FREES.fetch_add(1, Relaxed);
        event.on(Stage::Finished, move |_| {
            drop(memory);
            DELAYED_FREES.fetch_sub(1, Release);
        });
    }
}

/// Is aligned and padded as on a GPU, where many kernels get away with going a little past the end.
fn new_memory(device: &dyn Device, size: usize) -> CuResult<Memory> {
    let (description, alignment) = (device.description(), ALIGNMENT as usize);
    count_as_used(size, description.memory_bytes as usize)?;
    let give_back = move || _ = USED_BYTES.fetch_sub(size, Relaxed);
    let padded = size.next_multiple_of(alignment) + alignment - description.memory_align;
    let whole = Memory::allocate(device, padded).inspect_err(|_| give_back())?;
    whole.on_destroy(give_back);
    Ok(whole.view(whole.address().wrapping_neg() as usize % alignment, size))
}

/// A program may allocate and free in a stream's order far ahead of that stream. On a GPU that
/// takes no more memory, so when there is too little, this waits for what has been freed.
fn count_as_used(size: usize, total: usize) -> CuResult<()> {
    loop {
        let more_may_come = DELAYED_FREES.load(Acquire) > 0 && size <= total && !in_host_function();
        let grow = |used: usize| used.checked_add(size).filter(|&used| used <= total);
        if USED_BYTES.fetch_update(Relaxed, Relaxed, grow).is_ok() {
            return Ok(());
        }
        require!(
            more_may_come,
            CUDA_ERROR_OUT_OF_MEMORY,
            "{size} bytes of memory are not available"
        );
        thread::sleep(Duration::from_micros(200));
    }
}

#[cu_entry(cuMemGetInfo_v2)]
fn usage(free: Out<u64>, total: Out<u64>) -> CuResult<()> {
    let bytes = Context::current()?.device.description().memory_bytes;
    free.offer(bytes - USED_BYTES.load(Relaxed) as u64);
    total.offer(bytes);
    Ok(())
}

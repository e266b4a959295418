//! The arguments of a kernel, kept packed so that a launch only copies them.

use std::mem::offset_of;

use heddle_abi::{Argument, ArgumentKind, ImageAccess, ImageDescriptor, MEMORY_ALIGN};
use smallvec::SmallVec;

use crate::check::{self, Extent};
use crate::memory::WeakMemory;
use crate::{Details, Error, Grid, Kernel, Launch, Memory, Use, trace};

/// The bytes of a launch's arguments, as the kernel's description places them.
pub type ArgumentBlock = SmallVec<[u8; 96]>;

/// Each setter must match the kind and size that the kernel's description gives.
#[derive(Clone)]
pub struct Arguments {
    kernel: Kernel,
    block: Box<[u8]>,
    slots: Box<[Slot]>,
    /// Memory that the kernel uses without an argument for it.
    indirect: Box<[WeakMemory]>,
}

/// What a launch needs to know about an argument, besides its bytes in the block.
#[derive(Clone)]
enum Slot {
    Unset,
    Plain,
    Buffer(WeakMemory, Use),
    /// A bare address, and the memory that it points into if that is known.
    Pointer(Option<WeakMemory>),
    Image {
        memory: WeakMemory,
        format: u32,
    },
    Sampler(u32),
    Local(u64),
}

/// What native code may be specialized for.
#[derive(Debug, Default)]
pub struct ArgumentFacts {
    /// No two arguments lead to the same memory.
    pub disjoint: bool,
    /// No argument leads to a larger object.
    pub largest_bytes: usize,
    /// No pointer that the kernel loads, or makes from an integer, leads to a larger object.
    pub reach_bytes: usize,
    /// By argument index: an image's format or a sampler's bits.
    pub constants: SmallVec<[(u32, u32); 4]>,
}

impl Arguments {
    pub fn new(kernel: &Kernel) -> Self {
        let description = kernel.description();
        Self {
            kernel: kernel.clone(),
            block: vec![0; description.argument_bytes as usize].into(),
            slots: vec![Slot::Unset; description.arguments.len()].into(),
            indirect: Box::default(),
        }
    }

    pub fn set_value(&mut self, index: usize, bytes: &[u8]) {
        self.set(index, Slot::Plain, bytes);
    }

    /// Arguments do not keep their memory alive; launches do.
    pub fn set_buffer(&mut self, index: usize, memory: Option<&Memory>, how: Use) {
        // Most programs set every argument before every launch.
        if let (Slot::Buffer(last, last_use), Some(memory)) = (&self.slots[index], memory)
            && last.is(memory)
            && *last_use == how
        {
            return;
        }
        let slot = memory.map_or(Slot::Plain, |memory| Slot::Buffer(memory.downgrade(), how));
        self.set(index, slot, &memory.map_or(0, Memory::address).to_ne_bytes());
    }

    /// `within` is the whole object that the kernel can reach from `address`. Without it, or once it
    /// is gone, native code must allow for any object.
    pub fn set_pointer(&mut self, index: usize, address: u64, within: Option<&Memory>) {
        let slot = match address {
            0 => Slot::Plain,
            _ => Slot::Pointer(within.map(Memory::downgrade)),
        };
        self.set(index, slot, &address.to_ne_bytes());
    }

    /// Has launches keep these alive too, as the kernel follows pointers into them.
    pub fn set_indirect(&mut self, memories: &[Memory]) {
        self.indirect = memories.iter().map(Memory::downgrade).collect();
    }

    pub fn set_local(&mut self, index: usize, bytes: u64) {
        assert_eq!(self.kernel.description().arguments[index].kind, ArgumentKind::LocalPointer);
        self.slots[index] = Slot::Local(bytes);
    }

    pub fn set_sampler(&mut self, index: usize, bits: u32) {
        self.set(index, Slot::Sampler(bits), &bits.to_ne_bytes());
    }

    pub fn set_image(&mut self, index: usize, memory: &Memory, image: ImageDescriptor) {
        let mut bytes = [0; size_of::<ImageDescriptor>()];
        let mut put = |at: usize, field: &[u8]| bytes[at..][..field.len()].copy_from_slice(field);
        put(offset_of!(ImageDescriptor, address), &image.address.to_ne_bytes());
        put(offset_of!(ImageDescriptor, row_pitch), &image.row_pitch.to_ne_bytes());
        put(offset_of!(ImageDescriptor, slice_pitch), &image.slice_pitch.to_ne_bytes());
        put(offset_of!(ImageDescriptor, width), &image.width.to_ne_bytes());
        put(offset_of!(ImageDescriptor, height), &image.height.to_ne_bytes());
        put(offset_of!(ImageDescriptor, depth), &image.depth.to_ne_bytes());
        put(offset_of!(ImageDescriptor, format), &image.format.to_ne_bytes());
        self.set(index, Slot::Image { memory: memory.downgrade(), format: image.format }, &bytes);
    }

    fn set(&mut self, index: usize, slot: Slot, bytes: &[u8]) {
        let argument = &self.kernel.description().arguments[index];
        self.block[argument.offset as usize..][..argument.size as usize].copy_from_slice(bytes);
        self.slots[index] = slot;
    }

    /// The index of an argument that has yet to be set.
    pub fn first_unset(&self) -> Option<usize> {
        self.slots.iter().position(|slot| matches!(slot, Slot::Unset))
    }

    /// The local memory of a work-group: the kernel's own, and what its arguments ask for so far.
    pub fn local_bytes(&self, kernel: &Kernel) -> u64 {
        self.slots.iter().fold(kernel.description().local_bytes, |sum, slot| match slot {
            Slot::Local(bytes) => sum.saturating_add(*bytes),
            _ => sum,
        })
    }

    /// Takes a snapshot of the arguments, and finds or generates native code for them and `grid`.
    /// `kernel` may be another build, whose arguments have the same kinds and places.
    pub fn launch(&self, kernel: &Kernel, grid: &Grid) -> Result<Launch, Error> {
        kernel.check_resources(self.local_bytes(kernel), grid)?;
        let description = kernel.description();
        let mut block = ArgumentBlock::from_slice(&self.block);
        let mut memories = SmallVec::<[Memory; 4]>::new();
        // The kernel may be handed the address of any memory of the process.
        let mut facts = ArgumentFacts { reach_bytes: usize::MAX, ..ArgumentFacts::default() };
        let (mut local_bytes, mut unbounded) = (0u64, 0);
        let mut roaming = SmallVec::<[(u64, Use); 8]>::new();
        for (index, slot) in self.slots.iter().enumerate() {
            let argument = &description.arguments[index];
            let mut put = |word: u64| {
                block[argument.offset as usize..][..8].copy_from_slice(&word.to_ne_bytes())
            };
            // A buffer's place and an image's descriptor both start with the address.
            let mut hold = |weak: &WeakMemory, how| {
                let memory = weak.upgrade().ok_or(Error::ArgumentReleased(index))?;
                if memory.roams() {
                    put(memory.address_on(kernel.device())?);
                    roaming.push((memory.address(), how));
                }
                Ok::<_, Error>(memory)
            };
            match slot {
                Slot::Unset => return Err(Error::ArgumentNotSet(index)),
                Slot::Plain => {}
                Slot::Buffer(memory, how) => memories.push(hold(memory, *how)?),
                Slot::Pointer(within) => match within.as_ref().and_then(WeakMemory::upgrade) {
                    Some(memory) => memories.push(memory),
                    None => unbounded += 1,
                },
                Slot::Image { memory, format } => {
                    let is_read =
                        matches!(argument.kind, ArgumentKind::Image(_, ImageAccess::ReadOnly));
                    memories.push(hold(memory, if is_read { Use::Read } else { Use::Update })?);
                    facts.constants.push((index as u32, *format));
                }
                Slot::Sampler(bits) => facts.constants.push((index as u32, *bits)),
                Slot::Local(bytes) => {
                    put(local_bytes);
                    local_bytes += bytes.next_multiple_of(MEMORY_ALIGN as u64);
                }
            }
        }
        // An argument may point to a variable.
        if let Some(variables) = kernel.variables() {
            memories.push(variables.clone());
        }
        memories.sort_unstable_by_key(Memory::address);
        facts.disjoint = memories.is_sorted_by(|a, b| a.address() + a.size() as u64 <= b.address());
        facts.largest_bytes = memories.iter().map(Memory::size).max().unwrap_or(0);
        if unbounded > 0 {
            facts.disjoint = unbounded + memories.len() == 1;
            facts.largest_bytes = facts.reach_bytes;
        }
        for memory in &self.indirect {
            memories.extend(memory.upgrade());
        }
        let mut launch = kernel.launch_with(grid, &facts, block, local_bytes, memories)?;
        if !roaming.is_empty() {
            launch.only_read = only_read(&launch.memories, &roaming);
        }
        if is_observed() {
            let extents = self.slots.iter().zip(&description.arguments).map(|(slot, argument)| {
                let start = word_of(&launch.block, argument)?;
                match slot {
                    Slot::Buffer(memory, how) => {
                        Some(Extent::of(&memory.upgrade()?, *how == Use::Read))
                    }
                    Slot::Local(size) => Some(Extent { start, size: *size, ..Extent::default() }),
                    Slot::Pointer(_) => check::extent_around(start),
                    _ => None,
                }
            });
            launch.details = Some(kernel.details(extents.collect(), false));
        }
        Ok(launch)
    }
}

/// A bit for each of the first `memories` that is among the `uses`, and that none of them writes.
fn only_read(memories: &[Memory], uses: &[(u64, Use)]) -> u64 {
    let is_only_read = |memory: &Memory| {
        let mut own = uses.iter().filter(|it| it.0 == memory.address()).peekable();
        own.peek().is_some() && own.all(|it| it.1 == Use::Read)
    };
    (0..u64::BITS).zip(memories).map(|(bit, memory)| u64::from(is_only_read(memory)) << bit).sum()
}

#[inline]
fn is_observed() -> bool {
    check::is_on() || trace::is_recording()
}

/// An argument's address or offset, if it is a pointer.
fn word_of(block: &[u8], argument: &Argument) -> Option<u64> {
    use ArgumentKind::*;
    let word = block[argument.offset as usize..].first_chunk().copied().map(u64::from_ne_bytes);
    word.filter(|_| matches!(argument.kind, GlobalPointer | ConstantPointer | LocalPointer))
}

impl Kernel {
    #[cold]
    fn details(&self, extents: Vec<Option<Extent>>, is_cuda: bool) -> Box<Details> {
        let variables = self.variable_extents();
        Box::new(Details { kernel: self.shared_description(), extents, variables, is_cuda })
    }

    /// Launches a kernel that may reach any memory through any of its arguments, as one of PTX does.
    /// No object is larger than `reach`, and the caller keeps them all alive. The one local argument
    /// is 0 in `block`.
    pub fn launch_packed(
        &self,
        block: ArgumentBlock,
        local_bytes: u64,
        reach: usize,
        grid: &Grid,
    ) -> Result<Launch, Error> {
        assert_eq!(block.len(), self.description().argument_bytes as usize);
        self.check_resources(local_bytes, grid)?;
        let reach = reach.max(self.variables().map_or(0, Memory::size));
        let facts =
            ArgumentFacts { largest_bytes: reach, reach_bytes: reach, ..Default::default() };
        let memories = self.variables().into_iter().cloned().collect();
        let mut launch = self.launch_with(grid, &facts, block, local_bytes, memories)?;
        if is_observed() {
            let extents = self.description().arguments.iter().map(|argument| match argument.kind {
                ArgumentKind::LocalPointer => {
                    Some(Extent { size: local_bytes, ..Extent::default() })
                }
                _ => check::extent_around(word_of(&launch.block, argument)?),
            });
            launch.details = Some(self.details(extents.collect(), true));
        }
        Ok(launch)
    }

    #[inline]
    fn launch_with(
        &self,
        grid: &Grid,
        facts: &ArgumentFacts,
        block: ArgumentBlock,
        local_bytes: u64,
        memories: SmallVec<[Memory; 4]>,
    ) -> Result<Launch, Error> {
        let variables = self.variables().map_or(0, Memory::address);
        let required = self.description().required_local_size.map(|size| size.map(u64::from));
        let grid = Grid { local: grid.local.or(required), ..*grid };
        let prepared = self.on_device().prepare(&grid, facts)?;
        let Grid { dimensions, offset, global, .. } = grid;
        let (code, local) = (prepared.code, prepared.local);
        Ok(Launch {
            code,
            dimensions,
            offset,
            global,
            local,
            local_bytes,
            variables,
            block,
            memories,
            only_read: 0,
            details: None,
            is_unpredictable: false,
        })
    }

    fn check_resources(&self, local_bytes: u64, grid: &Grid) -> Result<(), Error> {
        assert!(!grid.global.contains(&0), "a launch has no work-items");
        let name = &self.description().name;
        let limit = self.device().description().local_bytes;
        if local_bytes > limit {
            return Err(Error::OutOfResources(format!(
                "kernel {name} needs {local_bytes} bytes of local memory, and the limit is {limit}"
            )));
        }
        if grid.global.into_iter().try_fold(1, u64::checked_mul).is_none() {
            let reason = format!("kernel {name} is launched with 2^64 work-items or more");
            return Err(Error::OutOfResources(reason));
        }
        Ok(())
    }
}

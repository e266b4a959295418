//! Commands, as data. Each holds the memory that it uses.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use smallvec::SmallVec;

use crate::{Device, Error, Issued, Launch, Memory, Stream, Use};

pub enum Command {
    /// Has only its place in the queue and its wait list.
    Nothing,
    /// With an empty wait list, waits for every earlier command of the queue.
    Marker,
    /// A marker that every later command of the queue waits for.
    Barrier,
    /// `size` is the bytes in a row, the rows in a slice, and the slices. The regions either share
    /// no byte or are the same.
    Copy {
        from: Region,
        to: Region,
        size: [usize; 3],
    },
    /// Each row starts with the start of the pattern.
    Fill {
        to: Region,
        size: [usize; 3],
        pattern: Pattern,
    },
    Launch(Launch),
    Host {
        function: Box<dyn FnOnce() + Send>,
        memories: Vec<Memory>,
    },
    Batch(Batch),
    /// Has memory that roams move to the queue's device, or else to the host. Like a host function,
    /// it comes after all earlier commands have ended.
    Migrate {
        memories: Vec<Memory>,
        to_host: bool,
        how: Use,
    },
}

// SAFETY: only a host function is not `Sync`, and a shared reference cannot call it.
unsafe impl Sync for Command {}

/// Commands that run one after another, as one command, any number of times.
#[derive(Clone, Default)]
pub struct Batch(Arc<[Arc<Command>]>);

impl FromIterator<Arc<Command>> for Batch {
    /// Takes copies, fills and launches, and leaves out the commands that only order others.
    fn from_iter<I: IntoIterator<Item = Arc<Command>>>(commands: I) -> Self {
        let has_work = |command: &Arc<Command>| {
            command.assert_in_bounds();
            let is_foreign = command.runs_on_host() || matches!(**command, Command::Batch(_));
            assert!(!is_foreign, "a batch holds only a device's work");
            !command.only_orders()
        };
        Self(commands.into_iter().filter(has_work).collect())
    }
}

/// Runs a command on the calling thread, outside any queue.
pub fn execute_now(device: &'static dyn Device, command: Command) -> Result<(), Error> {
    command.assert_in_bounds();
    command.execute(device)
}

impl Command {
    pub(crate) fn only_orders(&self) -> bool {
        matches!(self, Self::Nothing | Self::Marker | Self::Barrier)
    }

    pub(crate) fn runs_on_host(&self) -> bool {
        matches!(self, Self::Host { .. } | Self::Migrate { .. })
    }

    pub(crate) fn is_brief(&self, device: &dyn Device) -> bool {
        match self {
            Self::Nothing | Self::Marker | Self::Barrier => true,
            Self::Host { .. } | Self::Batch(_) | Self::Migrate { .. } => false,
            Self::Launch(launch) if launch.is_unpredictable => false,
            Self::Copy { .. } | Self::Fill { .. } | Self::Launch(_) => device.is_brief(self),
        }
    }

    /// A panic fails the command, so that its queue goes on and its waiters wake.
    pub(crate) fn execute(self, device: &'static dyn Device) -> Result<(), Error> {
        let run = || match self {
            Self::Nothing | Self::Marker | Self::Barrier => Ok(()),
            Self::Host { function, memories } => {
                claim_whole(&memories, None, Use::Update)?;
                function();
                Ok(())
            }
            Self::Migrate { memories, to_host, how } => {
                claim_whole(&memories, (!to_host).then_some(device), how)
            }
            Self::Batch(_) | Self::Copy { .. } | Self::Fill { .. } | Self::Launch(_) => {
                self.for_each_piece(device, |command| device.execute(command))
            }
        };
        without_panic(run)
    }

    /// For a command that does not run on the host.
    pub(crate) fn issue(
        &self,
        device: &'static dyn Device,
        stream: &dyn Stream,
    ) -> Result<Issued, Error> {
        let mut last = Issued::InFlight;
        without_panic(|| {
            self.for_each_piece(device, |command| stream.issue(command).map(|it| last = it))
        })?;
        Ok(last)
    }

    /// Visits the copies, fills and launches, each when its memory is ready on `device`.
    #[inline]
    fn for_each_piece(
        &self,
        device: &'static dyn Device,
        mut visit: impl FnMut(&Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut visit = |command: &Self| command.claim(device).and_then(|()| visit(command));
        match self {
            Self::Batch(batch) => batch.0.iter().try_for_each(|command| visit(command)),
            _ if self.only_orders() => Ok(()),
            _ => visit(self),
        }
    }

    #[inline]
    fn claim(&self, device: &'static dyn Device) -> Result<(), Error> {
        match self {
            Self::Copy { from, to, size } => {
                from.claim(device, *size, false).and_then(|()| to.claim(device, *size, true))
            }
            Self::Fill { to, size, .. } => to.claim(device, *size, true),
            Self::Launch(launch) => {
                let mut roaming =
                    launch.memories.iter().enumerate().filter(|(_, memory)| memory.roams());
                roaming.try_for_each(|(index, memory)| {
                    let is_read = launch.only_read.unbounded_shr(index as u32) & 1 == 1;
                    memory.claim(
                        Some(device),
                        0..memory.size(),
                        if is_read { Use::Read } else { Use::Update },
                    )
                })
            }
            _ => Ok(()),
        }
    }

    /// Whether both are launches that hold the same code and memory.
    pub(crate) fn holds_the_same_as(&self, other: &Self) -> bool {
        let (Self::Launch(one), Self::Launch(other)) = (self, other) else { return false };
        Arc::ptr_eq(&one.code, &other.code)
            && one.memories.len() == other.memories.len()
            && one.memories.iter().zip(&other.memories).all(|(one, other)| one.is(other))
    }

    /// Devices trust the bounds, so a front end's mistake must stop here.
    pub(crate) fn assert_in_bounds(&self) {
        let in_bounds = match self {
            Self::Copy { from, to, size } => from.holds(*size) && to.holds(*size),
            Self::Fill { to, size, .. } => to.holds(*size),
            _ => true,
        };
        assert!(in_bounds, "a command reaches outside its memory");
    }
}

fn claim_whole(
    memories: &[Memory],
    device: Option<&'static dyn Device>,
    how: Use,
) -> Result<(), Error> {
    memories.iter().try_for_each(|memory| memory.claim(device, 0..memory.size(), how))
}

fn without_panic(run: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| Err(Error::of_panic(&*panic)))
}

/// Where a box of bytes lies.
#[derive(Clone)]
pub struct Region {
    pub place: Place,
    pub offset: usize,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl Region {
    /// For a box of one row.
    pub fn linear(place: Place, offset: usize) -> Self {
        Self { place, offset, row_pitch: 0, slice_pitch: 0 }
    }

    /// A box with gaps claims them too, as one run is much quicker to move than many.
    #[inline]
    fn claim(
        &self,
        device: &'static dyn Device,
        size: [usize; 3],
        is_written: bool,
    ) -> Result<(), Error> {
        let Place::Memory(memory) = &self.place else { return Ok(()) };
        if !memory.roams() || size.contains(&0) {
            return Ok(());
        }
        let bytes = self.offset..self.end(size).expect("the box is in bounds");
        let how = match is_written {
            true if bytes.len() == size.iter().product::<usize>() => Use::Replace,
            true => Use::Update,
            false => Use::Read,
        };
        memory.claim(Some(device), bytes, how)
    }

    fn holds(&self, size: [usize; 3]) -> bool {
        let limit = match &self.place {
            Place::Memory(memory) => memory.size(),
            Place::Host(_) => usize::MAX,
        };
        size.contains(&0) || self.end(size).is_some_and(|end| end <= limit)
    }

    fn end(&self, [bytes, rows, slices]: [usize; 3]) -> Option<usize> {
        let last_slice = (slices - 1).checked_mul(self.slice_pitch)?;
        let last_row = (rows - 1).checked_mul(self.row_pitch)?;
        self.offset.checked_add(last_slice)?.checked_add(last_row)?.checked_add(bytes)
    }
}

#[derive(Clone)]
pub enum Place {
    Memory(Memory),
    Host(HostPointer),
}

#[derive(Clone, Copy)]
pub struct HostPointer(*mut u8);

// SAFETY: whoever makes one vouches for its use on any thread.
unsafe impl Send for HostPointer {}
// SAFETY: as above.
unsafe impl Sync for HostPointer {}

impl HostPointer {
    /// # Safety
    /// The bytes that a command reaches from here stay valid, and are left alone, until it ends.
    pub unsafe fn new(pointer: *mut u8) -> Self {
        Self(pointer)
    }

    pub fn get(self) -> *mut u8 {
        self.0
    }
}

#[derive(Clone)]
pub struct Pattern(SmallVec<[u8; 16]>);

impl Pattern {
    pub const MAX_BYTES: usize = 128;

    pub fn new(bytes: &[u8]) -> Self {
        assert!((1..=Self::MAX_BYTES).contains(&bytes.len()), "a pattern has 1 to 128 bytes");
        Self(SmallVec::from_slice(bytes))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

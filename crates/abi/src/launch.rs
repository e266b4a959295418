//! The memory that native code is called with.

/// Runs the work-groups of `range`, on the calling thread.
///
/// `local` and `scratch` belong to that thread for the call, are aligned to [`MEMORY_ALIGN`] and
/// have [`MEMORY_SLACK`] bytes of its own on either side. The stack has [`KERNEL_STACK_BYTES`].
pub type Entry = unsafe extern "C" fn(
    launch: *const Launch,
    arguments: *const u8,
    range: *const GroupRange,
    local: *mut u8,
    scratch: *mut u8,
);

/// The alignment of the argument block, of local memory and each argument in it, and of scratch.
pub const MEMORY_ALIGN: usize = 128;
/// Lets vector code read and rewrite whole registers around the lanes that it needs.
pub const MEMORY_SLACK: usize = 4096;
pub const KERNEL_STACK_BYTES: usize = 8 << 20;
pub const MAX_GROUP_ITEMS: u64 = 4096;

/// Dimensions past `dimensions` have offset 0 and sizes 1.
///
/// A global id is always `global_offset + group id * local_size + local id`. So the partial groups
/// at the ends of a range run with a launch of their own, in which those two fields differ from what
/// was enqueued.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    pub dimensions: u64,
    pub global_offset: [u64; 3],
    pub global_size: [u64; 3],
    pub local_size: [u64; 3],
    pub group_count: [u64; 3],
    pub print: Print,
    pub serve: Serve,
    /// Has a meaning only to `serve`.
    pub host: u64,
    /// The address of the program's [`Variables`](crate::Variables).
    pub variables: u64,
    pub enqueued_offset: [u64; 3],
    pub enqueued_local_size: [u64; 3],
    /// Holds the running thread's stack, argument block, local memory and scratch, and no buffer.
    pub thread_memory: Span,
    /// Holds the entry point's `local`, and the address just past it.
    pub local_memory: Span,
    pub check: crate::Check,
    /// Has a meaning only to `check`.
    pub checker: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub start: u64,
    pub size: u64,
}

/// Serves `printf`. `values` is aligned to 8 and holds a `u64` count, then for each value a `u64`
/// size and its bytes, padded to a multiple of 8. Scalars have C's default promotions, with `float`
/// and `half` as `double`; vectors stand as they do in memory.
pub type Print =
    unsafe extern "C" fn(launch: *const Launch, format: *const u8, values: *const u8) -> i32;

/// Does what PTX asks of the host. `arguments` holds those of the service, each widened to 64 bits.
pub type Serve =
    unsafe extern "C" fn(launch: *const Launch, service: Service, arguments: *const u64) -> u64;

#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    /// Fails the launch. The work-item must then end.
    Trap,
    /// The same, with a report. Takes the assertion's text, its file, its line, its function, the
    /// three ids of the group and the three local ids.
    Assert,
    /// CUDA's `vprintf`. Takes a format, and the address of naturally aligned values. Gives the
    /// number of values, or a negative number.
    PrintPacked,
    /// Takes a size. Gives an address that is a multiple of 16, or null.
    Allocate,
    /// Takes what `Allocate` gave.
    Free,
    /// Gives nanoseconds.
    Clock,
}

/// A box of work-groups that is not empty. `end` is exclusive.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroupRange {
    pub start: [u64; 3],
    pub end: [u64; 3],
}

/// An image argument. Sizes that its shape lacks are 1.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ImageDescriptor {
    pub address: u64,
    pub row_pitch: u64,
    /// The bytes from one slice or array layer to the next.
    pub slice_pitch: u64,
    pub width: u32,
    pub height: u32,
    /// The depth, or the number of array layers.
    pub depth: u32,
    /// OpenCL's channel order in the high half, and its channel data type in the low half.
    pub format: u32,
}

//! What the application knows about a kernel before any native code exists.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kernel {
    pub name: String,
    pub arguments: Vec<Argument>,
    /// The size of the argument block.
    pub argument_bytes: u32,
    /// The kernel's attributes, as `CL_KERNEL_ATTRIBUTES` spells them.
    pub attributes: String,
    pub required_local_size: Option<[u32; 3]>,
    /// One of [`SUB_GROUP_SIZES`].
    pub required_sub_group_size: Option<u32>,
    /// How many sub-groups a whole work-group must have.
    pub required_sub_groups: Option<u32>,
    /// The kernel's own limit on the size of a group.
    pub max_group_items: Option<u32>,
    /// Whether the local size need not divide the global size.
    pub allows_partial_groups: bool,
    /// The local variables that the kernel reaches, with padding. Native code keeps them in scratch.
    pub local_bytes: u64,
    /// The private variables of one work-item that cannot live in registers.
    pub private_bytes: u64,
    /// False if nothing in the kernel can tell how work-items are grouped: it has no barrier and no
    /// local memory, and asks for no local id, local size, group id or number of groups.
    pub sees_groups: bool,
    pub prints: bool,
    /// For PTX: the bytes at the start of the last argument's memory that the kernel keeps its own
    /// shared variables in. Dynamic shared memory follows them.
    pub static_shared_bytes: u32,
    /// Known only for PTX.
    pub pace: Pace,
}

/// The sizes that a kernel may require. None depends on the processor's vectors.
pub const SUB_GROUP_SIZES: [u32; 5] = [4, 8, 16, 32, 64];
pub const DEFAULT_SUB_GROUP_SIZE: u32 = 16;

impl Kernel {
    /// A sub-group is a run of this many linear local ids. A group's last one may be shorter.
    pub fn sub_group_size(&self) -> u32 {
        self.required_sub_group_size.unwrap_or(DEFAULT_SUB_GROUP_SIZE)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Argument {
    pub kind: ArgumentKind,
    /// Where the argument stands in the argument block. It is naturally aligned.
    pub offset: u32,
    pub size: u32,
    pub name: String,
    pub type_name: String,
    pub is_const: bool,
    pub is_restrict: bool,
    pub is_volatile: bool,
}

/// What an argument is, and so what its place in the argument block holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArgumentKind {
    /// The value's own bytes.
    Value,
    /// An address, or null.
    GlobalPointer,
    /// An address, or null.
    ConstantPointer,
    /// A `u64` offset from the entry point's `local`.
    LocalPointer,
    /// An [`ImageDescriptor`](crate::ImageDescriptor).
    Image(ImageShape, ImageAccess),
    /// A `u32` of OpenCL C's `CLK_` sampler bits.
    Sampler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImageShape {
    OneD,
    OneDBuffer,
    OneDArray,
    TwoD,
    TwoDArray,
    ThreeD,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImageAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

/// What decides how long a work-item runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pace {
    /// It has no loop.
    #[default]
    Fixed,
    Looping,
    /// It may loop until the time, or memory that others write, has changed.
    Waiting,
}

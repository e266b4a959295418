//! What code that is built with checks tells the host.

use serde::{Deserialize, Serialize};

/// Is called before each [`Site`], with [`Launch::checker`](crate::Launch::checker).
///
/// `rank` is the linear local id. The other arguments are those of an access, and `stored` is the
/// address of the bytes that it is about to write, or 0 if they are not told. The result is 0 if the
/// access may be made. Otherwise it is the address of [`DECOY_BYTES`] to use instead.
pub type Check = unsafe extern "C" fn(
    checker: u64,
    site_and_rank: u64,
    origin: Origin,
    address: u64,
    size: u64,
    stored: u64,
) -> u64;

/// The size and alignment of the widest load or store.
pub const DECOY_BYTES: usize = 128;

/// The pointer that an address was computed from.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Origin(pub u64);

impl Origin {
    /// Above the address stands 0 if nothing more is known, or else 1 plus the index of an
    /// [`Object`](Checks::objects).
    pub const ADDRESS_BITS: u32 = 48;

    pub fn address(self) -> u64 {
        self.0 & ((1 << Self::ADDRESS_BITS) - 1)
    }

    pub fn object(self) -> Option<usize> {
        ((self.0 >> Self::ADDRESS_BITS) as usize).checked_sub(1)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Checks {
    pub files: Vec<String>,
    /// A site comes after those that must run before it.
    pub sites: Vec<Site>,
    /// The kernel's arguments come first.
    pub objects: Vec<Object>,
    /// Whether an offset from one buffer may lead into another.
    pub crosses_objects: bool,
}

#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct Site {
    pub file: u32,
    /// 0 if it is not known.
    pub line: u32,
    pub action: Action,
    pub align: u32,
    /// PTX wants a vector aligned as a whole, though Heddle's own code does not rely on that.
    pub align_in_ptx: u32,
    pub is_atomic: bool,
    /// For an atomic access: whether it also orders others.
    pub is_ordered: bool,
    /// A bit for each byte of a loaded vector that nothing looks at.
    pub unused_bytes: u128,
    /// Whether a compiler may have made this one site from the ends of several paths.
    pub may_be_merged: bool,
    pub innermost_loop: Option<SiteLoop>,
}

#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct SiteLoop {
    /// The first site after the loop. All of a loop is numbered before what follows it.
    pub end: u32,
    /// Whether this loop, or one around it, can be left for more than one place.
    pub has_several_exits: bool,
}

impl Site {
    pub fn required_align(&self, is_ptx: bool) -> u32 {
        if is_ptx { self.align_in_ptx } else { self.align }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Action {
    Read,
    Write,
    Barrier,
    /// Comes both before and after one.
    SubGroupBarrier,
    Fence,
    /// The word `stored`, which has this origin, has been put at the address.
    KeepOrigin,
    /// The word `stored` has been read at the address. The result is its origin, or 0.
    RecallOrigin,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Object {
    /// The launch knows its extent.
    Argument,
    /// Whichever of the program's [`Variables`](crate::Variables) starts at the origin.
    ProgramVariable,
    Variable {
        name: String,
        size: u64,
        is_local: bool,
        is_constant: bool,
    },
    Private {
        size: u64,
    },
}

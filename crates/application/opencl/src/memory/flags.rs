//! The flags of a memory object.

use opencl_sys::*;

use crate::edge::*;

pub const KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
const HOST_ACCESS: cl_mem_flags =
    CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
const PLACEMENT: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// Flags that the specification allows together.
#[derive(Clone, Copy)]
pub struct Flags(cl_mem_flags);

impl Flags {
    pub fn new(bits: cl_mem_flags) -> ClResult<Self> {
        let unknown = bits & !(KERNEL_ACCESS | HOST_ACCESS | PLACEMENT);
        require!(unknown == 0, CL_INVALID_VALUE, "flags has the unknown bits {unknown:#x}");
        let exclusive_sets = [
            KERNEL_ACCESS,
            HOST_ACCESS,
            CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR,
            CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR,
        ];
        for chosen in exclusive_sets.map(|set| bits & set) {
            require!(
                chosen.count_ones() <= 1,
                CL_INVALID_VALUE,
                "flags has the bits {chosen:#x}, which exclude each other"
            );
        }
        Ok(Self(bits))
    }

    /// The flags of a sub-buffer or an image that shares the memory of `parent`. It may narrow the
    /// parent's access, and inherits whatever it leaves unsaid.
    pub fn within(self, parent: Self) -> ClResult<Self> {
        require!(
            !self.has(PLACEMENT),
            CL_INVALID_VALUE,
            "flags says where the memory is, but that follows from the parent object"
        );
        let inherit = |set| if self.has(set) { self.0 & set } else { parent.0 & set };
        let flags = Self(inherit(KERNEL_ACCESS) | inherit(HOST_ACCESS) | inherit(PLACEMENT));
        let rights = [Self::kernel_reads, Self::kernel_writes, Self::host_reads, Self::host_writes];
        require!(
            rights.iter().all(|right| right(parent) || !right(flags)),
            CL_INVALID_VALUE,
            "flags {:#x} allows an access that the parent's flags {:#x} forbid",
            self.0,
            parent.0
        );
        Ok(flags)
    }

    /// Checks that `host_ptr` is given exactly when the flags have a use for it.
    pub fn check_host_pointer(self, host_ptr: &HostMut) -> ClResult<()> {
        let rule = "CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR";
        match (self.has(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR), host_ptr.is_null()) {
            (true, true) => refuse!(CL_INVALID_HOST_PTR, "flags has {rule}, but host_ptr is null"),
            (false, false) => refuse!(CL_INVALID_HOST_PTR, "host_ptr needs {rule} in flags"),
            _ => Ok(()),
        }
    }

    pub fn bits(self) -> cl_mem_flags {
        self.0
    }

    /// Whether any of `bits` is set.
    pub fn has(self, bits: cl_mem_flags) -> bool {
        self.0 & bits != 0
    }

    pub fn kernel_reads(self) -> bool {
        !self.has(CL_MEM_WRITE_ONLY)
    }

    pub fn kernel_writes(self) -> bool {
        !self.has(CL_MEM_READ_ONLY)
    }

    fn host_reads(self) -> bool {
        !self.has(CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)
    }

    fn host_writes(self) -> bool {
        !self.has(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
    }

    pub fn require_host_reads(self) -> ClResult<()> {
        require!(self.host_reads(), CL_INVALID_OPERATION, "the object's flags forbid host reads");
        Ok(())
    }

    pub fn require_host_writes(self) -> ClResult<()> {
        require!(self.host_writes(), CL_INVALID_OPERATION, "the object's flags forbid host writes");
        Ok(())
    }
}

impl FromC for Flags {
    type C = cl_mem_flags;

    unsafe fn from_c(bits: cl_mem_flags, _: &'static str) -> ClResult<Self> {
        Self::new(bits)
    }
}

pub fn check_map_flags(map_flags: cl_map_flags) -> ClResult<()> {
    require!(
        map_flags & !(CL_MAP_READ | CL_MAP_WRITE) == 0
            || map_flags == CL_MAP_WRITE_INVALIDATE_REGION,
        CL_INVALID_VALUE,
        "map_flags {map_flags:#x} is not a valid set of flags"
    );
    Ok(())
}

pub fn check_migration_flags(flags: cl_mem_migration_flags) -> ClResult<()> {
    let unknown = flags & !(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
    require!(unknown == 0, CL_INVALID_VALUE, "flags has the unknown bits {unknown:#x}");
    Ok(())
}

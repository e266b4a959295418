//! What buffers and images have in common.

pub mod buffer;
pub mod flags;
pub mod map;
pub mod rect;
pub mod transfer;

use std::ptr::{self, NonNull};
use std::sync::Mutex;

use heddle_runtime::{self as runtime, Command, Use};
use opencl_sys::*;

use self::flags::Flags;
use self::map::Mapping;
use self::rect::Rect;
use self::transfer::Side;
use crate::context::Context;
use crate::edge::*;
use crate::enqueue::Events;
use crate::image::layout::Layout;
use crate::lock;
use crate::platform::Platform;
use crate::pointer::{self, Listing};
use crate::queue::Queue;

pub struct Memory {
    /// It outlives this object for as long as a command uses it.
    pub storage: runtime::Memory,
    /// Lets a bare address lead to the storage.
    listing: Option<Listing>,
    /// The object whose bytes this one shares, and where they start in it.
    parent: Option<(Shared<Memory>, usize)>,
    pub context: Shared<Context>,
    pub flags: Flags,
    /// A buffer has none.
    pub image: Option<Layout>,
    has_device_address: bool,
    properties_as_given: Box<[cl_mem_properties]>,
    mappings: Mutex<Vec<Mapping>>,
}

impl Kind for Memory {
    const TAG: [u8; 4] = *b"memo";
    const NOUN: &str = "a memory object";
    const INVALID: cl_int = CL_INVALID_MEM_OBJECT;

    fn context(this: Handle<Self>) -> Option<Handle<Context>> {
        Some(this.get().context.handle())
    }
}

reference_counted!(memobj: Memory, clRetainMemObject, clReleaseMemObject);

impl Memory {
    /// An object with `size` bytes of its own. They are those of `host_ptr` if the flags say so.
    /// Any copying is left to the caller.
    pub fn new(
        context: Handle<Context>,
        flags: Flags,
        size: usize,
        host_ptr: &HostMut,
    ) -> ClResult<Self> {
        flags.check_host_pointer(host_ptr)?;
        let (home, cpu) = (context.home().inner, Platform::get().cpu()?.inner);
        let address = host_ptr.number();
        let (storage, device) = if !flags.has(CL_MEM_USE_HOST_PTR) {
            (runtime::Memory::allocate(home, size)?, Some(home))
        } else if let Some(shared) = context.allocations.shared_around(address) {
            require!(
                pointer::fits(&shared, address, size),
                CL_INVALID_BUFFER_SIZE,
                "{size} bytes from host_ptr pass the end of its allocation"
            );
            (shared.view((address - shared.address()) as usize, size), None)
        } else {
            // SAFETY: the application lends these bytes until the object is destroyed.
            (unsafe { runtime::Memory::from_host(cpu, host_ptr.address()?, size) }?, Some(cpu))
        };
        let storage = match device.filter(|_| context.has_gpu()) {
            Some(device) => storage.roaming(device, cpu, flags.has(CL_MEM_USE_HOST_PTR)),
            None => storage,
        };
        Ok(Self::over(storage, context.share(), flags))
    }

    /// An object that shares bytes of `parent`. The caller has checked that it has them.
    pub fn view(parent: Handle<Self>, flags: Flags, offset: usize, size: usize) -> ClResult<Self> {
        let flags = flags.within(parent.flags)?;
        let view = Self::over(parent.storage.view(offset, size), parent.context.clone(), flags);
        let has_device_address = parent.has_device_address;
        Ok(Self { parent: Some((parent.share(), offset)), has_device_address, ..view })
    }

    fn over(storage: runtime::Memory, context: Shared<Context>, flags: Flags) -> Self {
        Self {
            storage,
            listing: None,
            parent: None,
            context,
            flags,
            image: None,
            has_device_address: false,
            properties_as_given: Box::default(),
            mappings: Mutex::default(),
        }
    }

    pub fn with_image(self, layout: Layout) -> Self {
        Self { image: Some(layout), has_device_address: false, ..self }
    }

    pub fn with_properties(mut self, properties: Properties<cl_mem_properties>) -> ClResult<Self> {
        for &[name, value] in properties.pairs(CL_INVALID_PROPERTY)? {
            require!(
                name == CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT && value <= 1 && self.image.is_none(),
                CL_INVALID_PROPERTY,
                "properties cannot have {name:#x} as {value:#x}"
            );
            self.has_device_address = value == 1;
        }
        if self.has_device_address {
            self.context.require_only_cpu("cl_ext_buffer_device_address")?;
        }
        // The application's own memory may be part of something larger.
        if self.has_device_address && !self.flags.has(CL_MEM_USE_HOST_PTR) {
            self.listing = Some(Listing::new(self.context.handle(), &self.storage));
        }
        Ok(Self { properties_as_given: properties.as_given(), ..self })
    }

    /// Gives a new object its first contents, from `source` in `host_ptr`, if the flags ask for it.
    pub fn initialize(&self, target: Rect, host_ptr: &HostMut, source: Rect) -> ClResult<()> {
        if self.flags.has(CL_MEM_COPY_HOST_PTR) {
            // SAFETY: the specification gives `host_ptr` that many bytes, and the copy ends here.
            let source = unsafe { Side::host(host_ptr, source) }?;
            let copy = source.copy_to(Side::memory(self, target));
            runtime::execute_now(self.context.home().inner, copy)?;
        }
        Ok(())
    }

    pub fn parent(&self) -> Option<&Shared<Self>> {
        self.parent.as_ref().map(|(parent, _)| parent)
    }

    /// The object that owns the bytes, and where `rect` of this one lies in it.
    fn in_owner(&self, rect: Rect) -> (&Self, Rect) {
        match &self.parent {
            Some((parent, offset)) => {
                parent.in_owner(Rect { offset: rect.offset + offset, ..rect })
            }
            None => (self, rect),
        }
    }

    /// Checks that this is a buffer that `queue` can use, and that `rect` lies in it.
    #[inline]
    pub fn require_buffer(&self, queue: &Queue, rect: &Rect, name: &str) -> ClResult<()> {
        require!(self.image.is_none(), CL_INVALID_MEM_OBJECT, "{name} is an image, not a buffer");
        queue.context.require_same(&self.context, name)?;
        let (end, size) = (rect.end(), self.storage.size());
        require!(
            end <= size,
            CL_INVALID_VALUE,
            "the region ends at byte {end}, but {name} has {size}"
        );
        Ok(())
    }

    /// Checks that this is an image that `queue` can use.
    pub fn require_image(&self, queue: &Queue, name: &str) -> ClResult<&Layout> {
        let layout = self.layout(name)?;
        queue.context.require_same(&self.context, name)?;
        Ok(layout)
    }

    pub fn layout(&self, name: &str) -> ClResult<&Layout> {
        self.image.as_ref().ok_or_else(|| refusal!(CL_INVALID_MEM_OBJECT, "{name} is not an image"))
    }

    /// Where the host finds the bytes.
    pub fn host_address(&self) -> ClResult<NonNull<u8>> {
        self.storage.host_pointer().map_err(|error| refusal!(CL_MAP_FAILURE, "{error}"))
    }
}

#[cl_entry(clGetMemObjectInfo)]
fn info(memobj: Handle<Memory>, param_name: cl_mem_info, out: InfoOut) -> ClResult<()> {
    match param_name {
        CL_MEM_TYPE => out.put(memobj.image.map_or(CL_MEM_OBJECT_BUFFER, |image| image.image_type)),
        CL_MEM_FLAGS => out.put(memobj.flags.bits()),
        CL_MEM_SIZE => out.put(memobj.storage.size()),
        CL_MEM_HOST_PTR if memobj.flags.has(CL_MEM_USE_HOST_PTR) => {
            out.put(memobj.host_address()?.addr().get())
        }
        CL_MEM_HOST_PTR => out.put(0_usize),
        CL_MEM_MAP_COUNT => out.put(lock(&memobj.mappings).len() as cl_uint),
        CL_MEM_REFERENCE_COUNT => out.put(memobj.reference_count()),
        CL_MEM_CONTEXT => out.put(memobj.context.raw()),
        CL_MEM_ASSOCIATED_MEMOBJECT => {
            out.put(memobj.parent().map_or(ptr::null_mut(), Shared::raw))
        }
        CL_MEM_OFFSET => out.put(memobj.parent.as_ref().map_or(0, |&(_, offset)| offset)),
        CL_MEM_USES_SVM_POINTER => {
            let allocation = memobj.context.allocations.shared_around(memobj.storage.address());
            out.put_bool(allocation.is_some())
        }
        CL_MEM_DEVICE_ADDRESS_EXT => {
            require!(
                memobj.has_device_address,
                CL_INVALID_OPERATION,
                "memobj was made without CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT"
            );
            out.put_slice(&vec![memobj.storage.address(); memobj.context.devices.len()])
        }
        CL_MEM_PROPERTIES => out.put_slice(&memobj.properties_as_given),
        _ => unknown_query(param_name),
    }
}

#[cl_entry(clSetMemObjectDestructorCallback)]
fn on_destroy(memobj: Handle<Memory>, pfn_notify: Callback<OnObject>) -> ClResult<()> {
    let (handle, context) = (RawHandle::from(memobj.raw()), memobj.context.clone());
    memobj.storage.on_destroy(move || {
        pfn_notify.call(handle);
        // The context's own destructor callbacks come after those of its objects.
        drop(context);
    });
    Ok(())
}

#[cl_entry(clEnqueueMigrateMemObjects)]
fn migrate(
    command_queue: Handle<Queue>,
    mem_objects: Handles<Memory>,
    flags: cl_mem_migration_flags,
    events: Events,
) -> ClResult<()> {
    require!(!mem_objects.is_empty(), CL_INVALID_VALUE, "mem_objects is empty");
    for object in mem_objects {
        command_queue.context.require_same(&object.context, "an object of mem_objects")?;
    }
    flags::check_migration_flags(flags)?;
    let memories = mem_objects.iter().map(|object| object.storage.clone());
    let how =
        if flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED == 0 { Use::Read } else { Use::Replace };
    let command = migration(memories, flags & CL_MIGRATE_MEM_OBJECT_HOST != 0, how);
    events.enqueue(command_queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, command)
}

/// For memory that stays where it is, the command only keeps its place in the queue.
fn migration(memories: impl Iterator<Item = runtime::Memory>, to_host: bool, how: Use) -> Command {
    let memories = Vec::from_iter(memories.filter(runtime::Memory::roams));
    if memories.is_empty() { Command::Nothing } else { Command::Migrate { memories, to_host, how } }
}

//! Contexts. The memory objects of one with a GPU move to the device that uses them.

use std::ffi::CString;
use std::sync::{Arc, Mutex};

use heddle_runtime::{self as runtime, Command, Mode};
use opencl_sys::*;

use crate::device::{Device, Devices};
use crate::edge::*;
use crate::lock;
use crate::platform::Platform;
use crate::pointer::Allocations;

pub struct Context {
    pub devices: Devices,
    pub allocations: Allocations,
    /// The queues that may have work, even if the application has released them.
    queues: Mutex<Vec<Arc<runtime::Queue>>>,
    properties_as_given: Box<[cl_context_properties]>,
    on_error: Option<Callback<OnError>>,
    destructors: Mutex<Destructors>,
}

impl Kind for Context {
    const TAG: [u8; 4] = *b"ctxt";
    const NOUN: &str = "a context";
    const INVALID: cl_int = CL_INVALID_CONTEXT;

    fn context(this: Handle<Self>) -> Option<Handle<Context>> {
        Some(this)
    }
}

reference_counted!(context: Context, clRetainContext, clReleaseContext);

impl Context {
    fn new(
        properties: Properties<cl_context_properties>,
        devices: Handles<Device>,
        on_error: Option<Callback<OnError>>,
    ) -> ClResult<Shared<Self>> {
        let Some(devices) = Devices::new(devices) else {
            refuse!(CL_INVALID_VALUE, "devices is empty")
        };
        for &[name, value] in properties.pairs(CL_INVALID_PROPERTY)? {
            match (name, value) {
                (CL_CONTEXT_PLATFORM, _) => require!(
                    value.cast_unsigned() == Platform::get().raw().addr(),
                    CL_INVALID_PLATFORM,
                    "CL_CONTEXT_PLATFORM in properties is not Heddle's platform"
                ),
                (CL_CONTEXT_INTEROP_USER_SYNC, 0 | 1) => {}
                _ => refuse!(CL_INVALID_PROPERTY, "properties cannot have {name:#x} as {value:#x}"),
            }
        }
        let properties_as_given = properties.as_given();
        Ok(Shared::new(Self {
            devices,
            allocations: Allocations::default(),
            queues: Mutex::default(),
            properties_as_given,
            on_error,
            destructors: Mutex::default(),
        }))
    }

    /// Tells the application's callback why a call was refused.
    pub fn notify(&self, sentence: &str) {
        if let Some(callback) = &self.on_error {
            callback.call(&CString::new(sentence.replace('\0', "")).unwrap_or_default());
        }
    }

    /// The device that memory objects start on. A GPU gets a copy only of what it uses.
    pub fn home(&self) -> &Device {
        self.devices.iter().find(|device| !device.is_gpu()).unwrap_or(&self.devices[0])
    }

    pub fn has_gpu(&self) -> bool {
        self.devices.iter().any(|device| device.is_gpu())
    }

    pub fn require_only_cpu(&self, feature: &str) -> ClResult<()> {
        self.devices.iter().try_for_each(|device| device.require_cpu(feature))
    }

    /// The size of an object that some device can hold.
    pub fn max_allocation_bytes(&self) -> u64 {
        self.devices
            .iter()
            .map(|device| device.description().max_allocation_bytes)
            .fold(0, u64::max)
    }

    pub fn require_allocatable(&self, size: usize) -> ClResult<()> {
        let limit = self.max_allocation_bytes();
        require!(
            (1..=limit).contains(&(size as u64)),
            CL_INVALID_BUFFER_SIZE,
            "size is {size}, but must be from 1 to {limit}"
        );
        Ok(())
    }

    pub fn add_queue(&self, queue: &Arc<runtime::Queue>) {
        let mut queues = lock(&self.queues);
        if queues.len() == queues.capacity() {
            queues.retain(|queue| Arc::strong_count(queue) > 1 || !queue.is_idle());
            // Room for as many again keeps the cost of pruning constant for each queue.
            let kept = queues.len();
            queues.reserve(kept);
        }
        queues.push(Arc::clone(queue));
    }

    /// Waits for every command so far. Their failures are left for their queues to report.
    pub fn wait_for_queues(&self) -> ClResult<()> {
        let queues = lock(&self.queues).clone();
        for queue in queues.iter().filter(|queue| !queue.is_idle()) {
            let marker =
                queue.enqueue(Command::Marker, &[], Mode { blocking: false, event: true })?;
            marker.iter().try_for_each(runtime::Event::wait).map_err(runtime::Error::from)?;
        }
        Ok(())
    }

    /// Objects are used together only if they were made in one context.
    #[inline]
    pub fn require_same(&self, other: &Self, name: &str) -> ClResult<()> {
        require!(std::ptr::eq(self, other), CL_INVALID_CONTEXT, "{name} is of another context");
        Ok(())
    }
}

#[cl_entry(clCreateContext)]
fn create(
    properties: Properties<cl_context_properties>,
    devices: Handles<Device>,
    pfn_notify: Option<Callback<OnError>>,
) -> ClResult<Shared<Context>> {
    Context::new(properties, devices, pfn_notify)
}

#[cl_entry(clCreateContextFromType)]
fn create_from_type(
    properties: Properties<cl_context_properties>,
    device_type: cl_device_type,
    pfn_notify: Option<Callback<OnError>>,
) -> ClResult<Shared<Context>> {
    Context::new(properties, &Platform::get().devices(device_type)?, pfn_notify)
}

#[cl_entry(clGetContextInfo)]
fn info(context: Handle<Context>, param_name: cl_context_info, out: InfoOut) -> ClResult<()> {
    match param_name {
        CL_CONTEXT_REFERENCE_COUNT => out.put(context.reference_count()),
        CL_CONTEXT_NUM_DEVICES => out.put(context.devices.len() as cl_uint),
        CL_CONTEXT_DEVICES => out.put_slice(&context.devices.raw()),
        CL_CONTEXT_PROPERTIES => out.put_slice(&context.properties_as_given),
        _ => unknown_query(param_name),
    }
}

#[cl_entry(clSetContextDestructorCallback)]
fn on_destroy(context: Handle<Context>, pfn_notify: Callback<OnObject>) -> ClResult<()> {
    lock(&context.destructors).push(pfn_notify, context.raw());
    Ok(())
}

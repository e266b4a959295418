//! Command queues.

use std::ptr;
use std::sync::Arc;

use heddle_runtime::{self as runtime, Order};
use opencl_sys::*;

use crate::context::Context;
use crate::device::Device;
use crate::edge::*;

pub const SUPPORTED_PROPERTIES: cl_command_queue_properties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

pub struct Queue {
    pub inner: Arc<runtime::Queue>,
    pub context: Shared<Context>,
    pub device: Shared<Device>,
    properties: cl_command_queue_properties,
    properties_as_given: Box<[cl_queue_properties]>,
}

impl Kind for Queue {
    const TAG: [u8; 4] = *b"queu";
    const NOUN: &str = "a command queue";
    const INVALID: cl_int = CL_INVALID_COMMAND_QUEUE;

    fn context(this: Handle<Self>) -> Option<Handle<Context>> {
        Some(this.get().context.handle())
    }
}

reference_counted!(command_queue: Queue, clRetainCommandQueue, clReleaseCommandQueue);

impl Queue {
    pub fn is_profiling(&self) -> bool {
        self.properties & CL_QUEUE_PROFILING_ENABLE != 0
    }

    fn new(
        context: Handle<Context>,
        device: Handle<Device>,
        properties: cl_command_queue_properties,
        properties_as_given: Box<[cl_queue_properties]>,
    ) -> ClResult<Shared<Self>> {
        context.devices.index_of(device)?;
        let has = |bits| properties & bits != 0;
        let is_out_of_order = has(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        // A default queue is on the device, and a queue on the device is out of order.
        require!(
            !has(!(SUPPORTED_PROPERTIES | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT))
                && (!has(CL_QUEUE_ON_DEVICE_DEFAULT) || has(CL_QUEUE_ON_DEVICE))
                && (!has(CL_QUEUE_ON_DEVICE) || is_out_of_order),
            CL_INVALID_VALUE,
            "properties {properties:#x} is not a valid set of queue properties"
        );
        require!(
            !has(CL_QUEUE_ON_DEVICE),
            CL_INVALID_QUEUE_PROPERTIES,
            "properties has CL_QUEUE_ON_DEVICE, but the device has no queues of its own"
        );
        let order = if is_out_of_order { Order::OutOfOrder } else { Order::InOrder };
        let inner = runtime::Queue::new(device.inner, order, has(CL_QUEUE_PROFILING_ENABLE));
        let inner = Arc::new(inner);
        context.add_queue(&inner);
        let (context, device) = (context.share(), device.share());
        Ok(Shared::new(Self { inner, context, device, properties, properties_as_given }))
    }
}

#[cl_entry(clCreateCommandQueue)]
fn create(
    context: Handle<Context>,
    device: Handle<Device>,
    properties: cl_command_queue_properties,
) -> ClResult<Shared<Queue>> {
    Queue::new(context, device, properties, Box::default())
}

#[cl_entry(clCreateCommandQueueWithProperties)]
fn create_with_properties(
    context: Handle<Context>,
    device: Handle<Device>,
    properties: Properties<cl_queue_properties>,
) -> ClResult<Shared<Queue>> {
    let (mut bits, mut has_size) = (0, false);
    for &[name, value] in properties.pairs(CL_INVALID_VALUE)? {
        match name.try_into() {
            Ok(CL_QUEUE_PROPERTIES) => bits = value,
            Ok(CL_QUEUE_SIZE) => has_size = true,
            _ => refuse!(CL_INVALID_VALUE, "properties has the unknown name {name:#x}"),
        }
    }
    require!(
        !has_size || bits & CL_QUEUE_ON_DEVICE != 0,
        CL_INVALID_VALUE,
        "properties has CL_QUEUE_SIZE without CL_QUEUE_ON_DEVICE"
    );
    Queue::new(context, device, bits, properties.as_given())
}

#[cl_entry(clGetCommandQueueInfo)]
fn info(
    command_queue: Handle<Queue>,
    param_name: cl_command_queue_info,
    out: InfoOut,
) -> ClResult<()> {
    match param_name {
        CL_QUEUE_CONTEXT => out.put(command_queue.context.raw()),
        CL_QUEUE_DEVICE => out.put(command_queue.device.raw()),
        CL_QUEUE_REFERENCE_COUNT => out.put(command_queue.reference_count()),
        CL_QUEUE_PROPERTIES => out.put(command_queue.properties),
        CL_QUEUE_PROPERTIES_ARRAY => out.put_slice(&command_queue.properties_as_given),
        CL_QUEUE_DEVICE_DEFAULT => out.put::<cl_command_queue>(ptr::null_mut()),
        CL_QUEUE_SIZE => {
            refuse!(CL_INVALID_COMMAND_QUEUE, "command_queue is a host queue, and so has no size")
        }
        _ => unknown_query(param_name),
    }
}

/// A command starts as soon as it can, so there is never anything to flush.
#[cl_entry(clFlush)]
fn flush(_command_queue: Handle<Queue>) -> ClResult<()> {
    Ok(())
}

#[cl_entry(clFinish)]
fn finish(command_queue: Handle<Queue>) -> ClResult<()> {
    // A callback may release the last reference while this call waits.
    let queue = command_queue.share();
    queue.inner.finish().map_err(|error| Refusal::from(error).holding(queue))
}

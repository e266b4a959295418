//! Devices. They live as long as the process.

pub mod info;

use std::iter;

use heddle_runtime as runtime;
use opencl_sys::*;

use crate::context::Context;
use crate::edge::*;
use crate::platform::Platform;

pub struct Device {
    pub inner: &'static dyn runtime::Device,
}

impl Kind for Device {
    const TAG: [u8; 4] = *b"devi";
    const NOUN: &str = "a device";
    const INVALID: cl_int = CL_INVALID_DEVICE;

    fn context(_: Handle<Self>) -> Option<Handle<Context>> {
        None
    }
}

impl Device {
    pub fn new(inner: &'static dyn runtime::Device) -> Shared<Self> {
        Shared::new(Self { inner })
    }

    pub fn description(&self) -> &'static runtime::Description {
        self.inner.description()
    }
}

#[cl_entry(clGetDeviceIDs)]
fn list(
    _platform: Option<Handle<Platform>>,
    device_type: cl_device_type,
    devices: ListOut<cl_device_id>,
) -> ClResult<()> {
    devices.require_wanted()?;
    match Platform::get().device(device_type) {
        Ok(device) => devices.put(iter::once(device.raw())),
        Err(refusal) => {
            // Many programs look at the count and not at the error.
            devices.put(iter::empty());
            return Err(refusal);
        }
    }
    Ok(())
}

// Only sub-devices are counted.

#[cl_entry(clRetainDevice)]
fn retain(_device: Handle<Device>) -> ClResult<()> {
    Ok(())
}

#[cl_entry(clReleaseDevice)]
fn release(_device: Handle<Device>) -> ClResult<()> {
    Ok(())
}

#[cl_entry(clGetHostTimer)]
fn host_timer(_device: Handle<Device>, host_timestamp: Out<cl_ulong>) -> ClResult<()> {
    require!(host_timestamp.is_wanted(), CL_INVALID_VALUE, "host_timestamp is null");
    host_timestamp.set(runtime::now());
    Ok(())
}

#[cl_entry(clGetDeviceAndHostTimer)]
fn both_timers(
    _device: Handle<Device>,
    device_timestamp: Out<cl_ulong>,
    host_timestamp: Out<cl_ulong>,
) -> ClResult<()> {
    require!(device_timestamp.is_wanted(), CL_INVALID_VALUE, "device_timestamp is null");
    require!(host_timestamp.is_wanted(), CL_INVALID_VALUE, "host_timestamp is null");
    let now = runtime::now();
    device_timestamp.set(now);
    host_timestamp.set(now);
    Ok(())
}

//! Devices. A root device lives as long as the process, and only sub-devices are counted.

pub mod info;
pub mod partition;
mod spirv;

use std::iter;
use std::ops::Deref;

use heddle_runtime as runtime;
use opencl_sys::*;

use crate::context::Context;
use crate::edge::*;
use crate::platform::Platform;

pub struct Device {
    pub inner: &'static dyn runtime::Device,
    /// A root device has none.
    parent: Option<Shared<Device>>,
    /// The properties that a sub-device was made with.
    partition: Box<[cl_device_partition_property]>,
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
        Shared::new(Self { inner, parent: None, partition: Box::default() })
    }

    /// This device, and then those that it is a part of.
    pub fn lineage(&self) -> impl Iterator<Item = &Self> {
        iter::successors(Some(self), |device| device.parent.as_deref())
    }

    pub fn description(&self) -> &'static runtime::Description {
        self.inner.description()
    }

    /// Whether it has memory of its own, and so none of the features that rest on sharing the host's.
    pub fn is_gpu(&self) -> bool {
        self.description().kind == runtime::Kind::Gpu
    }

    pub fn device_type(&self) -> cl_device_type {
        if self.is_gpu() { CL_DEVICE_TYPE_GPU } else { CL_DEVICE_TYPE_CPU }
    }

    /// `feature` is one that only the CPU has.
    pub fn require_cpu(&self, feature: &str) -> ClResult<()> {
        require!(!self.is_gpu(), CL_INVALID_OPERATION, "a GPU does not support {feature}");
        Ok(())
    }
}

/// The devices of a context or a program. There is at least one, and none comes twice.
#[derive(Clone)]
pub struct Devices(Box<[Shared<Device>]>);

impl Devices {
    /// Gives `None` for an empty list.
    pub fn new(list: Handles<Device>) -> Option<Self> {
        let firsts = list.iter().enumerate().filter(|(at, device)| !list[..*at].contains(device));
        (!list.is_empty()).then(|| Self(firsts.map(|(_, device)| device.share()).collect()))
    }

    /// Where `device` stands among these.
    pub fn index_of(&self, device: Handle<Device>) -> ClResult<usize> {
        let index = self.iter().position(|own| own.handle() == device);
        index.ok_or_else(|| refusal!(CL_INVALID_DEVICE, "a device is not one of the object's"))
    }

    /// The indices of the devices in `list`, in order. An empty list stands for all.
    pub fn select(&self, list: Handles<Device>) -> ClResult<Vec<usize>> {
        list.iter().try_for_each(|&device| self.index_of(device).map(drop))?;
        let is_listed = |&index: &usize| list.is_empty() || list.contains(&self[index].handle());
        Ok((0..self.len()).filter(is_listed).collect())
    }

    pub fn raw(&self) -> Vec<cl_device_id> {
        self.iter().map(Shared::raw).collect()
    }
}

impl Deref for Devices {
    type Target = [Shared<Device>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

#[cl_entry(clGetDeviceIDs)]
fn list(
    _platform: Option<Handle<Platform>>,
    device_type: cl_device_type,
    devices: ListOut<cl_device_id>,
) -> ClResult<()> {
    devices.require_wanted()?;
    match Platform::get().devices(device_type) {
        Ok(found) => devices.put(found.into_iter().map(|device| device.raw())),
        Err(refusal) => {
            // Many programs look at the count and not at the error.
            devices.put(iter::empty());
            return Err(refusal);
        }
    }
    Ok(())
}

#[cl_entry(clRetainDevice)]
fn retain(device: Handle<Device>) -> ClResult<()> {
    if device.parent.is_some() {
        device.share().hand_over();
    }
    Ok(())
}

#[cl_entry(clReleaseDevice)]
fn release(device: Handle<Device>) -> ClResult<()> {
    // SAFETY: this is the call's last use of the handle.
    if device.parent.is_some() { unsafe { device.release() } } else { Ok(()) }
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

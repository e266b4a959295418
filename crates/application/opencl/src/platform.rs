//! The one platform.

use std::iter;
use std::sync::{LazyLock, OnceLock};

use opencl_sys::*;

use crate::context::Context;
use crate::device::Device;
use crate::edge::*;

pub const NAME: &str = "Heddle";
pub const PROFILE: &str = "FULL_PROFILE";
pub const VERSION: &str = concat!("OpenCL 3.1 Heddle ", env!("CARGO_PKG_VERSION"));
pub const NUMERIC_VERSION: cl_version = make_version(3, 1, 0);
/// The extensions of the API that every device has.
pub const EXTENSIONS: &[&str] = &[
    "cl_khr_icd",
    "cl_khr_create_command_queue",
    "cl_khr_device_uuid",
    "cl_khr_suggested_local_work_size",
    "cl_khr_command_buffer",
    "cl_khr_command_buffer_mutable_dispatch",
];

pub struct Platform {
    /// Loaders ask about every platform, so devices are found only when someone wants them.
    cpu: LazyLock<Result<Shared<Device>, String>>,
    gpus: OnceLock<Vec<Shared<Device>>>,
}

impl Kind for Platform {
    const TAG: [u8; 4] = *b"plat";
    const NOUN: &str = "Heddle's platform";
    const INVALID: cl_int = CL_INVALID_PLATFORM;

    fn context(_: Handle<Self>) -> Option<Handle<Context>> {
        None
    }
}

impl Platform {
    pub fn get() -> &'static Shared<Self> {
        static PLATFORM: LazyLock<Shared<Platform>> = LazyLock::new(|| {
            let device =
                || heddle_cpu::device().map(Device::new).map_err(|error| error.to_string());
            Shared::new(Platform { cpu: LazyLock::new(device), gpus: OnceLock::new() })
        });
        &PLATFORM
    }

    pub fn cpu(&self) -> ClResult<&Shared<Device>> {
        self.cpu.as_ref().map_err(|reason| refusal!(CL_DEVICE_NOT_FOUND, "{reason}"))
    }

    /// The devices that `device_type` selects. GPUs come first, and the first device is the default.
    pub fn devices(&self, device_type: cl_device_type) -> ClResult<Vec<Handle<'_, Device>>> {
        let known = CL_DEVICE_TYPE_DEFAULT
            | CL_DEVICE_TYPE_CPU
            | CL_DEVICE_TYPE_GPU
            | CL_DEVICE_TYPE_ACCELERATOR
            | CL_DEVICE_TYPE_CUSTOM;
        // Bindings whose constants are signed extend `CL_DEVICE_TYPE_ALL` to 64 bits.
        let is_all = device_type & CL_DEVICE_TYPE_ALL == CL_DEVICE_TYPE_ALL;
        require!(
            is_all || (device_type != 0 && device_type & !known == 0),
            CL_INVALID_DEVICE_TYPE,
            "device_type {device_type:#x} is not a set of device types"
        );
        let (cpu, wants) = (self.cpu()?, |types: cl_device_type| device_type & types != 0);
        let find_gpus = || heddle_nvidia::devices(cpu.inner).map(Device::new).collect();
        let gpus = wants(CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU)
            .then(|| self.gpus.get_or_init(find_gpus));
        let is_wanted = |(index, device): &(usize, &Shared<Device>)| {
            wants(device.device_type()) || (*index == 0 && wants(CL_DEVICE_TYPE_DEFAULT))
        };
        let all = gpus.into_iter().flatten().chain([cpu]).enumerate();
        let devices = Vec::from_iter(all.filter(is_wanted).map(|(_, device)| device.handle()));
        require!(
            !devices.is_empty(),
            CL_DEVICE_NOT_FOUND,
            "no device has the device_type {device_type:#x}"
        );
        Ok(devices)
    }
}

/// Pairs each name with `version`.
pub fn versioned<'a>(
    names: impl IntoIterator<Item = &'a str>,
    version: cl_version,
) -> Vec<cl_name_version> {
    let entry = |name: &str| {
        let mut entry = cl_name_version { version, name: [0; CL_NAME_VERSION_MAX_NAME_SIZE] };
        entry.name[..name.len()].copy_from_slice(name.as_bytes());
        entry
    };
    names.into_iter().map(entry).collect()
}

pub fn versioned_extensions<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<cl_name_version> {
    names.into_iter().flat_map(|name| versioned([name], extension_version(name))).collect()
}

fn extension_version(name: &str) -> cl_version {
    match name {
        "cl_ext_buffer_device_address" => make_version(1, 0, 2),
        "cl_intel_unified_shared_memory" => make_version(1, 1, 0),
        "cl_khr_command_buffer" => make_version(0, 9, 8),
        "cl_khr_command_buffer_mutable_dispatch" => make_version(0, 9, 5),
        "cl_khr_integer_dot_product" => make_version(2, 0, 0),
        _ => make_version(1, 0, 0),
    }
}

#[cl_entry(clGetPlatformIDs)]
fn list(platforms: ListOut<cl_platform_id>) -> ClResult<()> {
    platforms.require_wanted()?;
    platforms.put(iter::once(Platform::get().raw()));
    Ok(())
}

#[cl_entry(clGetPlatformInfo)]
fn info(
    _platform: Option<Handle<Platform>>,
    param_name: cl_platform_info,
    out: InfoOut,
) -> ClResult<()> {
    match param_name {
        CL_PLATFORM_NAME | CL_PLATFORM_VENDOR => out.put_text(NAME),
        CL_PLATFORM_PROFILE => out.put_text(PROFILE),
        CL_PLATFORM_VERSION => out.put_text(VERSION),
        CL_PLATFORM_NUMERIC_VERSION => out.put(NUMERIC_VERSION),
        CL_PLATFORM_EXTENSIONS => out.put_text(EXTENSIONS.join(" ")),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => {
            out.put_slice(&versioned_extensions(EXTENSIONS.iter().copied()))
        }
        CL_PLATFORM_HOST_TIMER_RESOLUTION => out.put(1_u64),
        CL_PLATFORM_ICD_SUFFIX_KHR => out.put_text("HEDDLE"),
        _ => unknown_query(param_name),
    }
}

// The compiler exits after each request, so these have nothing to unload.

#[cl_entry(clUnloadPlatformCompiler)]
fn unload_platform_compiler(_platform: Handle<Platform>) -> ClResult<()> {
    Ok(())
}

#[cl_entry(clUnloadCompiler)]
fn unload_compiler() -> ClResult<()> {
    Ok(())
}

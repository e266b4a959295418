//! What the driver says of each GPU.

use std::ffi::CStr;

use heddle_abi::{MAX_GPU_GROUP_ITEMS, MEMORY_ALIGN, OLDEST_CAPABILITY, WARP_SIZE};
use heddle_runtime::{Description, Error, Kind, log};

use crate::driver::sys::CUdevice;
use crate::driver::sys::CUdevice_attribute::{self, *};
use crate::driver::{Driver, call};

const NVIDIA: u32 = 0x10de;
/// About what a context and the driver take of the memory.
const RESERVED_BYTES: u64 = 1 << 30;

pub(crate) struct Card {
    pub(crate) driver: &'static Driver,
    pub(crate) device: CUdevice,
    pub(crate) capability: u32,
    pub(crate) description: Description,
}

impl Card {
    /// Leaves out those that cannot be used, and logs why.
    pub(crate) fn all(driver: &'static Driver) -> Result<Vec<Self>, String> {
        let mut count = 0;
        // SAFETY: the place is writable.
        unsafe { call!(driver, cuDeviceGetCount(&mut count)) }.map_err(|it| it.to_string())?;
        let usable = |ordinal| {
            let explain = |cause: &Error| log(format_args!("GPU {ordinal} is not used: {cause}"));
            Self::new(driver, ordinal).inspect_err(explain).ok()
        };
        Ok((0..count).filter_map(usable).collect())
    }

    fn new(driver: &'static Driver, ordinal: i32) -> Result<Self, Error> {
        let (mut device, mut name, mut uuid, mut memory_bytes) = (0, [0; 256], [0; 16], 0);
        // SAFETY: the places are writable, and as long as the driver is told.
        unsafe {
            call!(driver, cuDeviceGet(&mut device, ordinal))?;
            call!(driver, cuDeviceGetName(name.as_mut_ptr(), name.len() as i32 - 1, device))?;
            call!(driver, cuDeviceGetUuid_v2(&mut uuid, device))?;
            call!(driver, cuDeviceTotalMem_v2(&mut memory_bytes, device))?;
        }
        let ask = |attribute: CUdevice_attribute| {
            let mut value = 0;
            // SAFETY: the place is writable.
            unsafe { call!(driver, cuDeviceGetAttribute(&mut value, attribute, device)) }
                .map(|()| value as u32)
        };
        let capability = 10 * ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
            + ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        if capability < OLDEST_CAPABILITY {
            let reason = format!("it is sm_{capability}, and sm_{OLDEST_CAPABILITY} is needed");
            return Err(Error::Unavailable(reason));
        }
        if ask(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? == 0 {
            return Err(Error::Unavailable("its driver has no memory pools".into()));
        }
        let memory_bytes = memory_bytes as u64;
        let description = Description {
            kind: Kind::Gpu,
            name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into(),
            vendor: "NVIDIA Corporation".into(),
            vendor_id: NVIDIA,
            uuid,
            compute_units: ask(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            clock_mhz: ask(CU_DEVICE_ATTRIBUTE_CLOCK_RATE)? / 1000,
            memory_bytes,
            max_allocation_bytes: memory_bytes - RESERVED_BYTES.min(memory_bytes / 2),
            cache_bytes: ask(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?.into(),
            cache_line_bytes: 128,
            local_bytes: ask(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?.into(),
            max_group_items: MAX_GPU_GROUP_ITEMS,
            max_group_sides: [
                ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?.into(),
                ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)?.into(),
                ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)?.into(),
            ],
            sub_group_size: WARP_SIZE,
            sub_group_sizes: &[4, 8, 16, WARP_SIZE],
            // Without this, the host faults if it touches managed memory while any kernel runs.
            can_share_memory: ask(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)? != 0,
            memory_align: MEMORY_ALIGN,
            vector_bytes: WARP_SIZE * size_of::<f32>() as u32,
            has_fma: true,
            instruction_set: format!("sm_{capability}"),
        };
        Ok(Self { driver, device, capability, description })
    }
}

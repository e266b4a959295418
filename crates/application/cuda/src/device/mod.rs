//! The one device, which is the CPU.

mod attributes;

use std::ffi::c_char;

pub use attributes::*;
use heddle_runtime::Description;

use crate::driver;
use crate::edge::*;

/// The device has no place on the bus. This one is the host bridge's, so no GPU has it.
const BUS_ID: &str = "0000:00:00.0";

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Ordinal(pub i32);

as_they_are!(Ordinal);

impl std::fmt::Debug for Ordinal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

impl Ordinal {
    pub const ONLY: Self = Self(0);

    pub fn get(self) -> CuResult<&'static Description> {
        let device = driver::ready_on_this_thread()?;
        require!(self.0 == 0, CUDA_ERROR_INVALID_DEVICE, "there is no device {}", self.0);
        Ok(device.description())
    }
}

#[cu_entry(cuDeviceGetCount)]
fn count(count: Out<i32>) -> CuResult<()> {
    driver::ready_on_this_thread()?;
    count.put(1)
}

#[cu_entry(cuDeviceGet)]
fn get(device: Out<Ordinal>, ordinal: Ordinal) -> CuResult<()> {
    ordinal.get()?;
    device.put(ordinal)
}

#[cu_entry(cuDeviceGetName)]
fn name(name: Out<c_char>, room: i32, device: Ordinal) -> CuResult<()> {
    let text = format!("Heddle on {}", device.get()?.name);
    // SAFETY: the application says how much room there is.
    unsafe { name.put_text(&text, room.max(0) as usize) }
}

#[cu_entry(cuDeviceGetUuid, cuDeviceGetUuid_v2)]
fn uuid(uuid: Out<[u8; 16]>, device: Ordinal) -> CuResult<()> {
    uuid.put(device.get()?.uuid)
}

#[cu_entry(cuDeviceTotalMem_v2)]
fn total_memory(bytes: Out<u64>, device: Ordinal) -> CuResult<()> {
    bytes.put(device.get()?.memory_bytes)
}

#[cu_entry(cuDeviceGetPCIBusId)]
fn bus_id(id: Out<c_char>, room: i32, device: Ordinal) -> CuResult<()> {
    device.get()?;
    require!(room > BUS_ID.len() as i32, "{room} bytes are too few for an id");
    // SAFETY: the application says how much room there is.
    unsafe { id.put_text(BUS_ID, room as usize) }
}

#[cu_entry(cuDeviceGetByPCIBusId)]
fn by_bus_id(device: Out<Ordinal>, id: In<c_char>) -> CuResult<()> {
    driver::ready_on_this_thread()?;
    let id = String::from_utf8_lossy(id.text()?);
    let numbers: Result<Vec<_>, _> =
        id.split([':', '.']).map(|number| u32::from_str_radix(number, 16)).collect();
    let Some(numbers) = numbers.ok().filter(|numbers| (3..=4).contains(&numbers.len())) else {
        refuse!(CUDA_ERROR_INVALID_VALUE, "{id:?} is no place on a bus");
    };
    require!(numbers.iter().all(|&it| it == 0), CUDA_ERROR_INVALID_DEVICE, "no device is at {id}");
    device.put(Ordinal::ONLY)
}

#[cu_entry(cuDeviceCanAccessPeer)]
fn can_access_peer(answer: Out<i32>, device: Ordinal, peer: Ordinal) -> CuResult<()> {
    device.get().and(peer.get())?;
    answer.put(0)
}

#[cu_entry(cuDeviceGetP2PAttribute)]
fn peer_attribute(_value: Out<i32>, _attribute: u32, from: Ordinal, to: Ordinal) -> CuResult<()> {
    from.get().and(to.get())?;
    refuse!(CUDA_ERROR_INVALID_DEVICE, "a device is not its own peer")
}

//! Managed memory. Nothing ever has to move, so advice and prefetches are only kept.

use std::sync::Mutex;

use heddle_runtime::Command;

use super::allocate::allocate_as;
use super::{Allocation, NO_ORDINAL, Source};
use crate::context::Context;
use crate::device::Ordinal;
use crate::edge::sys::CUmem_advise::*;
use crate::edge::sys::CUmem_range_attribute::*;
use crate::edge::sys::CUmemAttach_flags::*;
use crate::edge::sys::CUmemLocationType::*;
use crate::edge::*;
use crate::lock;
use crate::stream::StreamName;

const PAGE_BYTES: usize = 4096;
/// `CU_DEVICE_CPU`.
const HOST_ORDINAL: i32 = -1;

/// A `CUmemLocation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(super) struct Location {
    kind: u32,
    id: i32,
}

as_they_are!(Location);

impl From<[u32; 2]> for Location {
    fn from([kind, id]: [u32; 2]) -> Self {
        Self { kind, id: id.cast_signed() }
    }
}

impl Location {
    pub(super) const DEVICE: Self = Self { kind: CU_MEM_LOCATION_TYPE_DEVICE as u32, id: 0 };
    const HOST: Self = Self { kind: CU_MEM_LOCATION_TYPE_HOST as u32, id: HOST_ORDINAL };

    fn of_ordinal(id: i32) -> Self {
        if id == HOST_ORDINAL { Self::HOST } else { Self { id, ..Self::DEVICE } }
    }

    fn side(self) -> CuResult<Side> {
        by_number!(self.kind, {
            CU_MEM_LOCATION_TYPE_DEVICE => Ordinal(self.id).get().map(|_| Side::Device),
            CU_MEM_LOCATION_TYPE_HOST
                | CU_MEM_LOCATION_TYPE_HOST_NUMA
                | CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT => Ok(Side::Host),
        } else refuse!(CUDA_ERROR_INVALID_VALUE, "{} is no kind of location", self.kind))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Device,
    Host,
}

fn location_of(side: Option<Side>) -> Location {
    match side {
        Some(Side::Device) => Location::DEVICE,
        Some(Side::Host) => Location::HOST,
        None => Location { kind: CU_MEM_LOCATION_TYPE_INVALID as u32, id: NO_ORDINAL },
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Advice {
    is_read_mostly: bool,
    preferred: Option<Side>,
    prefetched: Option<Side>,
    /// By [`Side`].
    is_accessed_by: [bool; 2],
}

/// Gives `visit` the advice for the pages of a range, of which there is at least one.
fn with_pages<R>(address: u64, size: usize, visit: impl FnOnce(&mut [Advice]) -> R) -> CuResult<R> {
    require!(size > 0, "the range is empty");
    let (allocation, offset) = Allocation::holding(address, size)?;
    let Source::Managed(pages) = &allocation.source else {
        refuse!(CUDA_ERROR_INVALID_VALUE, "{address:#x} is not managed memory");
    };
    let mut pages = lock(pages);
    pages.resize(allocation.memory.size().div_ceil(PAGE_BYTES), Advice::default());
    Ok(visit(&mut pages[offset / PAGE_BYTES..(offset + size).div_ceil(PAGE_BYTES)]))
}

fn for_each_page(address: u64, size: usize, change: impl Fn(&mut Advice)) -> CuResult<()> {
    with_pages(address, size, |pages| pages.iter_mut().for_each(change))
}

#[cu_entry(cuMemAllocManaged)]
fn allocate(address: Out<u64>, size: usize, flags: u32) -> CuResult<()> {
    Context::current()?;
    let is_known = [CU_MEM_ATTACH_GLOBAL as u32, CU_MEM_ATTACH_HOST as u32].contains(&flags);
    require!(is_known, "flags is {flags:#x}");
    allocate_as(Source::Managed(Mutex::default()), address, size)
}

#[cu_entry(cuStreamAttachMemAsync, cuStreamAttachMemAsync_ptsz)]
fn attach(stream: StreamName, address: u64, size: usize, flags: u32) -> CuResult<()> {
    let stream = stream.get()?;
    by_number!(flags, {
        CU_MEM_ATTACH_GLOBAL | CU_MEM_ATTACH_HOST => {},
        CU_MEM_ATTACH_SINGLE => require!(!stream.is_legacy(), "the legacy stream is no single one"),
    } else refuse!(CUDA_ERROR_INVALID_VALUE, "flags is {flags:#x}"));
    let allocation = Allocation::starting_at(address)?;
    let is_managed = matches!(allocation.source, Source::Managed(_) | Source::Variable);
    require!(is_managed, "{address:#x} is not managed memory");
    require!([0, allocation.memory.size()].contains(&size), "only a whole allocation can attach");
    stream.enqueue(Command::Nothing)
}

#[cu_entry(cuMemPrefetchAsync, cuMemPrefetchAsync_ptsz)]
fn prefetch_to_ordinal(address: u64, size: usize, to: i32, stream: StreamName) -> CuResult<()> {
    prefetch(address, size, Location::of_ordinal(to), 0, stream)
}

#[cu_entry(cuMemPrefetchAsync_v2, cuMemPrefetchAsync_v2_ptsz)]
fn prefetch(
    address: u64,
    size: usize,
    to: Location,
    flags: u32,
    stream: StreamName,
) -> CuResult<()> {
    let (stream, side) = (stream.get()?, to.side()?);
    require!(flags == 0, "flags is {flags:#x}, and must be 0");
    for_each_page(address, size, |page| page.prefetched = Some(side))?;
    stream.enqueue(Command::Nothing)
}

#[cu_entry(cuMemAdvise)]
fn advise_for_ordinal(address: u64, size: usize, advice: u32, device: i32) -> CuResult<()> {
    advise(address, size, advice, Location::of_ordinal(device))
}

#[cu_entry(cuMemAdvise_v2)]
fn advise(address: u64, size: usize, advice: u32, location: Location) -> CuResult<()> {
    Context::current()?;
    let change = |change: &dyn Fn(&mut Advice)| for_each_page(address, size, change);
    let change_for_side = |change: fn(&mut Advice, Side)| {
        let side = location.side()?;
        for_each_page(address, size, |page| change(page, side))
    };
    by_number!(advice, {
        CU_MEM_ADVISE_SET_READ_MOSTLY => change(&|page| page.is_read_mostly = true),
        CU_MEM_ADVISE_UNSET_READ_MOSTLY => change(&|page| page.is_read_mostly = false),
        CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION => change(&|page| page.preferred = None),
        CU_MEM_ADVISE_SET_PREFERRED_LOCATION =>
            change_for_side(|page, side| page.preferred = Some(side)),
        CU_MEM_ADVISE_SET_ACCESSED_BY =>
            change_for_side(|page, side| page.is_accessed_by[side as usize] = true),
        CU_MEM_ADVISE_UNSET_ACCESSED_BY =>
            change_for_side(|page, side| page.is_accessed_by[side as usize] = false),
    } else refuse!(CUDA_ERROR_INVALID_VALUE, "{advice} is no advice"))
}

#[cu_entry(cuMemRangeGetAttribute)]
fn attribute(out: Untyped, room: usize, attribute: u32, address: u64, size: usize) -> CuResult<()> {
    Context::current()?;
    let common = with_pages(address, size, |pages| pages.iter().fold(pages[0], in_common))?;
    let [preferred, prefetched] = [common.preferred, common.prefetched].map(location_of);
    let is_list = attribute == CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY as u32;
    require!(room == 4 || is_list && room > 0 && room.is_multiple_of(4), "the size is {room}");
    let values = by_number!(attribute, {
        CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY => vec![common.is_read_mostly.into()],
        CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION
            | CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID => vec![preferred.id],
        CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE => vec![preferred.kind as i32],
        CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION
            | CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID => vec![prefetched.id],
        CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE => vec![prefetched.kind as i32],
        CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY => {
            let sides = [Side::Device, Side::Host].into_iter();
            let accessing = sides.filter(|&side| common.is_accessed_by[side as usize]);
            accessing.map(|side| location_of(Some(side)).id).collect()
        },
    } else refuse!(CUDA_ERROR_INVALID_VALUE, "{attribute} is no attribute of a range"));
    (0..room / 4).try_for_each(|index| {
        // SAFETY: the application says how much room there is.
        unsafe { out.cast::<i32>().at(index) }.put(*values.get(index).unwrap_or(&NO_ORDINAL))
    })
}

fn in_common(one: Advice, other: &Advice) -> Advice {
    Advice {
        is_read_mostly: one.is_read_mostly && other.is_read_mostly,
        preferred: one.preferred.filter(|_| one.preferred == other.preferred),
        prefetched: one.prefetched.filter(|_| one.prefetched == other.prefetched),
        is_accessed_by: [0, 1].map(|side| one.is_accessed_by[side] && other.is_accessed_by[side]),
    }
}

#[cu_entry(cuMemRangeGetAttributes)]
fn attributes(
    outs: In<*mut std::ffi::c_void>,
    rooms: In<usize>,
    attributes: In<u32>,
    count: usize,
    address: u64,
    size: usize,
) -> CuResult<()> {
    require!(count > 0, "no attribute is asked for");
    (0..count).try_for_each(|index| {
        // SAFETY: each list has `count` entries.
        let (out, room, name) =
            unsafe { (outs.at(index).follow()?, rooms.at(index), attributes.at(index)) };
        attribute(out, room.get()?, name.get()?, address, size)
    })
}

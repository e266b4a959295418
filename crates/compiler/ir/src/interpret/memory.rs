//! Separate allocations, so far apart that a stray address lands in none.

use std::collections::VecDeque;
use std::ops::Range;

use super::Problem;
use super::lane::{Byte, Noise};
use super::sharing::{Accessor, Claim, History, Kind};
use crate::Access;

/// Each allocation lies in the middle of its own zone of addresses. Zone 0 holds none.
const ZONE_BITS: u32 = 40;

pub struct Memory {
    allocations: Vec<Allocation>,
    /// Zones whose allocation has been released, the oldest first.
    vacant: VecDeque<usize>,
    noise: Noise,
    is_strict: bool,
    pub(super) accessor: Accessor,
}

#[derive(Default)]
struct Allocation {
    /// Zero once released.
    base: u64,
    bytes: Vec<Byte>,
    /// Offsets that count as inside, but have no bytes behind them.
    gap: Range<u64>,
    /// The index past the last byte touched.
    reach: usize,
    is_read_only: bool,
    /// Empty unless the allocation is watched.
    histories: Vec<History>,
    /// Empty until an access has an alias class.
    claims: Vec<Claim>,
}

impl Allocation {
    fn size(&self) -> u64 {
        self.bytes.len() as u64 + (self.gap.end - self.gap.start)
    }
}

fn zone(address: u64) -> usize {
    (address >> ZONE_BITS) as usize
}

impl Memory {
    pub(super) fn new(is_strict: bool) -> Self {
        let (vacant, accessor) = Default::default();
        let allocations = vec![Allocation::default()];
        Self { allocations, vacant, noise: Noise::new(is_strict), is_strict, accessor }
    }

    /// Allocates memory that was never written. Its address has no more alignment than `align`.
    pub fn reserve(&mut self, size: u64, align: u32) -> u64 {
        // Zones rest for a while, so that a dangling pointer is noticed.
        let zone = if self.vacant.len() > 1024 { self.vacant.pop_front() } else { None };
        let zone = zone.unwrap_or_else(|| {
            self.allocations.push(Allocation::default());
            self.allocations.len() - 1
        });
        let base = ((zone as u64) << ZONE_BITS) + (1 << (ZONE_BITS - 1)) + u64::from(align);
        let poison = if self.is_strict { !0 } else { 0 };
        let bytes = (0..size).map(|_| Byte { bits: self.noise.bits(8) as u8, poison }).collect();
        self.allocations[zone] = Allocation { base, bytes, ..Allocation::default() };
        base
    }

    /// Allocates a copy of `bytes`. Its address has no more alignment than `align`.
    pub fn allocate(&mut self, bytes: &[u8], align: u32) -> u64 {
        let base = self.reserve(0, align);
        self.fill(base, bytes.iter().copied());
        base
    }

    /// Moves the bytes from `offset` on up by `size`, so that a huge allocation costs only its
    /// ends. Touching the gap is a fault.
    pub fn insert_gap(&mut self, base: u64, offset: u64, size: u64) {
        self.allocations[zone(base)].gap = offset..offset + size;
    }

    /// How many bytes of the allocation at `base` lead up to the last one touched.
    pub fn reach(&self, base: u64) -> u64 {
        self.allocations[zone(base)].reach as u64
    }

    /// Makes the allocation at `base` read-only.
    pub fn protect(&mut self, base: u64) {
        self.allocations[zone(base)].is_read_only = true;
    }

    /// From now on, a data race in the allocation at `base` is a fault.
    pub fn watch(&mut self, base: u64) {
        let allocation = &mut self.allocations[zone(base)];
        allocation.histories = vec![History::default(); allocation.bytes.len()];
    }

    /// Which bytes of the watched allocation at `base` have been written.
    pub fn written(&self, base: u64) -> Vec<bool> {
        self.allocations[zone(base)].histories.iter().map(|history| history.is_written()).collect()
    }

    pub fn read(&self, address: u64, size: u64) -> Result<Vec<u8>, Problem> {
        let range = self.locate(address, size)?;
        let defined = |byte: &Byte| (byte.poison == 0).then_some(byte.bits);
        let bytes = self.allocations[zone(address)].bytes[range].iter().map(defined);
        bytes.collect::<Option<_>>().ok_or(Problem::Poison("a byte in memory"))
    }

    pub(super) fn fill(&mut self, base: u64, bytes: impl IntoIterator<Item = u8>) {
        let bytes = bytes.into_iter().map(|bits| Byte { bits, poison: 0 });
        self.allocations[zone(base)].bytes = bytes.collect();
    }

    pub(super) fn release(&mut self, base: u64) {
        self.allocations[zone(base)] = Allocation::default();
        self.vacant.push_back(zone(base));
    }

    /// Whether both addresses lie in one allocation, or at its end.
    pub(super) fn spans(&self, a: u64, b: u64) -> bool {
        let holds = |it: &Allocation, address: u64| address.wrapping_sub(it.base) <= it.size();
        self.allocation(a).is_ok_and(|it| holds(it, a) && holds(it, b))
    }

    fn allocation(&self, address: u64) -> Result<&Allocation, Problem> {
        let allocation = self.allocations.get(zone(address)).filter(|it| it.base != 0);
        allocation.ok_or(Problem::Unallocated(address))
    }

    fn locate(&self, address: u64, bytes: u64) -> Result<Range<usize>, Problem> {
        let allocation = self.allocation(address)?;
        let (offset, size, gap) =
            (address.wrapping_sub(allocation.base), allocation.size(), &allocation.gap);
        let skipped = match offset.checked_add(bytes).filter(|&end| end <= size) {
            Some(end) if end <= gap.start || gap.is_empty() => 0,
            Some(_) if offset >= gap.end => gap.end - gap.start,
            _ => return Err(Problem::OutOfBounds { offset: offset as i64, bytes, size }),
        };
        Ok((offset - skipped) as usize..(offset - skipped + bytes) as usize)
    }

    /// The bytes that an instruction reads or writes, once it is known that it may.
    pub(super) fn touch(
        &mut self,
        address: u64,
        size: u64,
        access: Access,
        writes: bool,
    ) -> Result<&mut [Byte], Problem> {
        let range = self.locate(address, size)?;
        check_alignment(address, access.align)?;
        let allocation = &mut self.allocations[zone(address)];
        if writes && allocation.is_read_only {
            return Err(Problem::ReadOnly);
        }
        let kind = match (writes, access.ordering) {
            (false, None) => Kind::Read,
            (true, None) => Kind::Write,
            (false, Some(_)) => Kind::AtomicRead,
            (true, Some(_)) => Kind::AtomicWrite,
        };
        for history in allocation.histories.get_mut(range.clone()).into_iter().flatten() {
            history.record(kind, self.accessor)?;
        }
        if let Some(class) = access.class {
            allocation.claims.resize(allocation.bytes.len(), Claim::default());
            allocation.claims[range.clone()]
                .iter_mut()
                .try_for_each(|it| it.record(kind, class))?;
        }
        allocation.reach = allocation.reach.max(range.end);
        Ok(&mut allocation.bytes[range])
    }
}

pub(super) fn check_alignment(address: u64, align: u32) -> Result<(), Problem> {
    match address & (u64::from(align) - 1) {
        0 => Ok(()),
        _ => Err(Problem::Misaligned { address, align }),
    }
}

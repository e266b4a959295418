//! Moves private variables to scratch memory, with the work-items' copies interleaved.
//!
//! Element `i` of every work-item's array then fills one vector, so an index that is uniform needs
//! no gather. Pointers into such an array hold only an offset, which each access turns into an
//! address. A variable whose address can be seen keeps one piece of memory for each work-item.

use std::collections::BTreeMap;

use heddle_ir::{
    Access, Binary, Block, Builder, Cast, Flags, Function, Inst, Op, Slot, Type, Value, Values,
};
use rustc_hash::FxHashMap;

use super::split_vectors::{part_of, reinterpret};
use crate::analysis::address::root_and_offsets;
use crate::analysis::regions::Regions;
use crate::frame::Layout;
use crate::nested::insts_within;
use crate::rewrite::{Renames, one};
use crate::team::{Area, Scratch};

/// The work-items whose private variables exist at one time.
#[derive(Clone, Copy)]
pub struct Owners {
    /// The running work-item's rank among them, an `i64`.
    pub index: Value,
    pub count: u32,
    pub interleave: bool,
}

pub fn place_private(function: &mut Function, block: Block, owners: Owners, scratch: &mut Scratch) {
    let regions = Regions::new(function, block, &[]);
    let mut uses = BTreeMap::<Value, RegionUse>::new();
    let mut offsets = FxHashMap::<Slot, u64>::default();
    let mut members = FxHashMap::default();
    let insts = insts_within(function, block);
    for &inst in &insts {
        if let Op::SlotAddress(slot) = function[inst].op {
            let (data, region) = (function.slots[slot], regions.of(function[inst].results[0]));
            let region = uses.entry(region).or_default();
            region.align = region.align.max(data.align);
            offsets
                .entry(slot)
                .or_insert_with(|| region.layout.reserve(data.size, data.align.max(8)));
        }
    }
    for &inst in &insts {
        let data = &function[inst];
        let pointer = match data.op {
            Op::SlotAddress(_) => data.results[0],
            Op::PtrAdd | Op::Load(_) | Op::Store(_) => data.args[0],
            _ => continue,
        };
        if let Some(region) = uses.get_mut(&regions.of(pointer)) {
            members.insert(inst, regions.of(pointer));
            let value = data.args.get(1).or(data.results.first());
            region.accesses.extend(data.op.access().zip(value.map(|&value| function.ty(value))));
        }
    }
    let place = |(region, usage): (Value, RegionUse)| {
        let granule = usage.granule().filter(|_| owners.interleave && regions.is_sealed(region));
        let bytes = usage.layout.size().next_multiple_of(usage.align.max(8).into());
        let area = scratch.allocate(bytes.saturating_mul(owners.count.into()), usage.align);
        (region, Placed { area, bytes, granule, owners })
    };
    let placed: FxHashMap<_, _> = uses.into_iter().map(place).collect();
    Renames::default().rewrite(function, block, &mut |b, inst| {
        placed[members.get(&inst)?].replace(b, inst, &offsets)
    });
}

#[derive(Default)]
struct RegionUse {
    layout: Layout,
    align: u32,
    accesses: Vec<(Access, Type)>,
}

impl RegionUse {
    /// The unit to interleave by: the most common size, if no access can straddle two units.
    fn granule(&self) -> Option<u32> {
        let uses =
            |&bytes: &u32| self.accesses.iter().filter(|(_, ty)| ty.bytes() == bytes).count();
        let granule = [1, 2, 8, 4].into_iter().max_by_key(uses)?;
        let fits = |&(access, ty): &(Access, Type)| {
            ty.bits().is_power_of_two()
                && ty.bits() >= 8
                && !ty.is_vector()
                && (ty.space().is_none() || granule == 8)
                && access.align >= ty.bytes().min(granule)
        };
        self.accesses.iter().all(fits).then_some(granule)
    }
}

struct Placed {
    area: Area,
    /// The size of one work-item's variables.
    bytes: u64,
    granule: Option<u32>,
    owners: Owners,
}

impl Placed {
    fn replace(
        &self,
        b: &mut Builder,
        inst: Inst,
        offsets: &FxHashMap<Slot, u64>,
    ) -> Option<Values> {
        let data = b.function[inst].clone();
        match (data.op, self.granule) {
            (Op::SlotAddress(slot), None) => {
                let own = self.area.element(b, self.owners.index, self.bytes);
                Some(one(b.ptr_offset(own, offsets[&slot] as i64)))
            }
            (Op::SlotAddress(slot), Some(_)) => {
                let offset = b.int(Type::I64, offsets[&slot] as i64);
                Some(one(b.cast(Cast::IntToPtr, offset, b.ty(data.results[0]))))
            }
            (Op::PtrAdd, Some(_)) => {
                b.function[inst].flags = Flags::NONE;
                None
            }
            (Op::Load(access), Some(granule)) => {
                let ty = b.ty(data.results[0]);
                let piece = if ty.bytes() > granule { Type::int(8 * granule) } else { ty };
                let pieces = self.pieces(b, data.args[0], ty, access, granule).into_iter();
                let loaded: Vec<_> = pieces.map(|(at, access)| b.load(piece, at, access)).collect();
                Some(one(if piece == ty { loaded[0] } else { reinterpret(b, &loaded, ty)[0] }))
            }
            (Op::Store(access), Some(granule)) => {
                let (mut values, ty) = (vec![data.args[1]], b.ty(data.args[1]));
                if ty.bytes() > granule {
                    values = reinterpret(
                        b,
                        &values,
                        Type::int(8 * granule).with_lanes(ty.bytes() / granule),
                    );
                }
                let pieces = self.pieces(b, data.args[0], ty, access, granule).into_iter();
                pieces.zip(values).for_each(|((at, access), value)| b.store(at, value, access));
                Some(Values::new())
            }
            _ => None,
        }
    }

    /// The address of each granule that an access of `ty` touches.
    fn pieces(
        &self,
        b: &mut Builder,
        pointer: Value,
        ty: Type,
        access: Access,
        granule: u32,
    ) -> Vec<(Value, Access)> {
        let (root, steps) = root_and_offsets(b.function, pointer);
        let start = match b.function.producer(root) {
            Some(inst) if inst.op == Op::Cast(Cast::IntToPtr) => inst.args[0],
            _ => b.cast(Cast::PtrToInt, root, Type::I64),
        };
        let offset = steps.into_iter().fold(start, |sum, step| b.binary(Binary::Add, sum, step));
        let spread = i64::from(self.owners.count);
        let mut address = self.area.element(b, self.owners.index, granule.into());
        let mut whole = offset;
        if access.align < granule {
            let within = b.binary_with(Binary::And, offset, i64::from(granule) - 1);
            address = b.ptr_add(address, within);
            whole = b.binary(Binary::Sub, offset, within);
        }
        let row = b.binary_with(Binary::Mul, whole, spread);
        let address = b.ptr_add(address, row);
        (0..ty.bytes())
            .step_by(granule as usize)
            .map(|at| (b.ptr_offset(address, i64::from(at) * spread), part_of(access, granule)))
            .collect()
    }
}

//! Putting vectors, arrays and structures together, and taking them apart.

use std::ops::Range;

use heddle_ir::{self as ir, Value, Values};
use rspirv::spirv::Op;
use smallvec::smallvec;

use super::Body;
use crate::error::{Result, require};
use crate::read::{Id, Instruction};

/// The pick of `OpVectorShuffle` that stands for any value.
const ANY_LANE: u32 = u32::MAX;

/// Where a member lies in a value: its leaves, and which lane of the one leaf if it is just that.
type Place = (Range<usize>, Option<u32>);

impl Body<'_, '_> {
    pub(super) fn construct(&mut self, inst: &Instruction) -> Result<Values> {
        let mut leaves = Values::new();
        for id in inst.ids(0) {
            leaves.extend(self.leaves_of(id)?);
        }
        let Some(vector) = self.module.ty(inst.result_type)?.vector() else { return Ok(leaves) };
        let count: u64 = leaves.iter().map(|&part| u64::from(self.b.ty(part).lanes)).sum();
        require!(count == vector.lanes.into(), "the vector has {} lanes", vector.lanes);
        let lanes: Values = leaves.into_iter().flat_map(|part| self.lanes(part)).collect();
        Ok(smallvec![self.b.build(&lanes)])
    }

    pub(super) fn lanes(&mut self, value: Value) -> Values {
        (0..self.b.ty(value).lanes()).map(|lane| self.b.extract(value, lane)).collect()
    }

    /// `leaves` is how many the value has.
    fn locate(&self, whole: Id, leaves: usize, path: &[u32]) -> Result<Place> {
        let (mut ty, mut range, mut lane) = (self.type_of(whole)?, 0..leaves, None);
        for &index in path {
            let member = ty.member(index.into())?;
            match (ty.vector(), member.leaf_range()) {
                (Some(_), _) => lane = Some(index),
                (None, inner) => range = range.start + inner.start..range.start + inner.end,
            }
            ty = member.ty;
        }
        Ok((range, lane))
    }

    pub(super) fn extract(&mut self, inst: &Instruction) -> Result<Values> {
        let whole = self.leaves_of(inst.id(0)?)?;
        Ok(match self.locate(inst.id(0)?, whole.len(), inst.rest(1))? {
            (range, Some(lane)) => smallvec![self.b.extract(whole[range.start], lane)],
            (range, None) => whole[range].into(),
        })
    }

    pub(super) fn insert(&mut self, inst: &Instruction) -> Result<Values> {
        let (part, mut whole) = (self.leaves_of(inst.id(0)?)?, self.leaves_of(inst.id(1)?)?);
        let (range, lane) = self.locate(inst.id(1)?, whole.len(), inst.rest(2))?;
        require!(part.len() == range.len(), "the object does not have the member's type");
        match lane {
            Some(lane) => {
                let (vector, lane) = (whole[range.start], self.b.int(ir::Type::I32, lane.into()));
                let args = [vector, part[0], lane];
                whole[range.start] = self.b.value(ir::Op::Insert, &args, self.b.ty(vector));
            }
            None => whole[range].copy_from_slice(&part),
        }
        Ok(whole)
    }

    pub(super) fn dynamic_lane(&mut self, inst: &Instruction) -> Result<Value> {
        let ty = self.result_type(inst)?;
        Ok(if inst.op == Op::VectorExtractDynamic {
            let args = self.operands::<2>(inst, 0)?;
            self.b.value(ir::Op::Extract, &args, ty)
        } else {
            let args = self.operands::<3>(inst, 0)?;
            self.b.value(ir::Op::Insert, &args, ty)
        })
    }

    pub(super) fn shuffle(&mut self, inst: &Instruction) -> Result<Value> {
        let ([a, b], picks) = (self.operands(inst, 0)?, inst.rest(2));
        let (ty, count) = (self.b.ty(a), self.b.ty(a).lanes() + self.b.ty(b).lanes());
        require!(picks.len() == self.result_type(inst)?.lanes.into(), "each lane needs a pick");
        require!(
            picks.iter().all(|&pick| pick < count || pick == ANY_LANE),
            "a pick is past the lanes"
        );
        if ty == self.b.ty(b) && !picks.contains(&ANY_LANE) {
            return Ok(self.b.shuffle(a, b, picks.iter().copied()));
        }
        let (lanes, any) =
            ([self.lanes(a), self.lanes(b)].concat(), self.b.function.undefined(ty.element()));
        let picked: Values =
            picks.iter().map(|&pick| *lanes.get(pick as usize).unwrap_or(&any)).collect();
        Ok(self.b.build(&picked))
    }
}

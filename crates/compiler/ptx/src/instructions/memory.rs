//! Loads, stores, copies, and advice about caches.

use heddle_ir::{
    self as ir, Access, Cast, Compare, Hint, Nest, Op, Ordering, Space, Value, Values,
};

use super::{mbarrier, warp};
use crate::error::Result;
use crate::function::Binding;
use crate::step::{Fit, Step};
use crate::syntax::{Operand, Sum};
use crate::types::StateSpace;
use crate::types::Type::{self, *};

const TYPES: &[Type] = &[B8, B16, B32, B64, B128, U8, U16, U32, U64, S8, S16, S32, S64, F32, F64];

impl Step<'_, '_> {
    pub(super) fn vector_length(&mut self) -> u32 {
        self.choice(&[("v2", 2), ("v4", 4), ("v8", 8)]).unwrap_or(1)
    }

    /// Takes the scope, and says whether it is the block's own.
    pub(super) fn is_block_scope(&mut self) -> bool {
        let scopes =
            [("cta", true), ("cluster", true), ("gpu", false), ("gl", false), ("sys", false)];
        self.choice(&scopes).unwrap_or(false)
    }

    /// Takes all that only steers a GPU's caches. Gives the number of the other operands.
    pub(super) fn skip_cache_advice(&mut self) -> Result<usize> {
        let has_policy = self.flag("L2::cache_hint");
        let is_advice = |name: &str| {
            matches!(name, "ca" | "cg" | "cs" | "lu" | "wb" | "wt" | "nc" | "L1" | "L2")
                || name.starts_with("L1::")
                || name.starts_with("L2::")
        };
        while self.take(|name| is_advice(name).then_some(())).is_some() {}
        let count = self.operand_count().saturating_sub(has_policy.into());
        if has_policy {
            self.read(count, B64)?;
        }
        Ok(count)
    }
}

/// What `ld` and `st` have in common.
struct Transfer {
    space: Option<StateSpace>,
    ty: Type,
    lanes: u32,
    /// Of one lane.
    access: Access,
}

impl Transfer {
    fn new(s: &mut Step, strong: (&str, Ordering)) -> Result<Self> {
        let ordering = s.choice(&[("relaxed", Ordering::Relaxed), strong]);
        let volatile = s.flag("volatile") | s.flag("cv") | s.flag("mmio");
        s.flag("weak");
        s.is_block_scope();
        s.skip_cache_advice()?;
        let (space, lanes, ty) = (s.space(), s.vector_length(), s.ty(TYPES)?);
        if ordering.is_some() && ty == B128 {
            return Err(s.unsupported("an atomic access of 128 bits"));
        }
        Ok(Self {
            space,
            ty,
            lanes,
            access: Access { volatile, ordering, ..Access::aligned(ty.bytes()) },
        })
    }

    /// Whether the lanes make one vector. Private memory is better left in scalars.
    fn is_whole(&self, s: &Step, pointer: Value) -> bool {
        self.access.is_plain() && self.ty != B128 && s.b.ty(pointer).space() != Some(Space::Private)
    }

    fn lane(&self, s: &mut Step, pointer: Value, lane: u32) -> Value {
        s.b.ptr_offset(pointer, (lane * self.ty.bytes()).into())
    }

    /// Older programs exchange values within a warp through volatile shared memory, with no barrier.
    fn keep_warp_in_step(&self, s: &mut Step) {
        if self.access.volatile && matches!(self.space, None | Some(StateSpace::Shared)) {
            warp::synchronize(s, None);
        }
    }
}

pub fn load(s: &mut Step) -> Result<()> {
    let transfer @ Transfer { ty, lanes, access, .. } =
        Transfer::new(s, ("acquire", Ordering::Acquire))?;
    s.frame.uses.watches |= !access.is_plain();
    let values = if let Some(argument) = whole_argument(s, ty.bits() * lanes).filter(|_| lanes == 1)
    {
        s.operand(1)?;
        vec![argument]
    } else {
        let pointer = s.pointer(1, transfer.space)?;
        let whole = transfer
            .is_whole(s, pointer)
            .then(|| s.b.load(ty.ir().with_lanes(lanes), pointer, access));
        let lane = |lane| match whole {
            Some(vector) => s.b.extract(vector, lane),
            None => {
                let pointer = transfer.lane(s, pointer, lane);
                s.b.load(ty.ir(), pointer, access)
            }
        };
        (0..lanes).map(lane).collect()
    };
    transfer.keep_warp_in_step(s);
    s.lanes(0, lanes)?
        .iter()
        .zip(values)
        .try_for_each(|(part, value)| s.assign(part, value, Some(ty)))
}

/// The kernel's parameter that a load reads, if it reads all of it.
fn whole_argument(s: &Step, bits: u32) -> Option<Value> {
    let &Operand::Address(Sum { base: Some(name), offset: 0 }) = s.peek(1)? else { return None };
    let Binding::Argument(value, _) = s.look_up(name)? else { return None };
    (s.b.ty(value).bits() == bits).then_some(value)
}

pub fn store(s: &mut Step) -> Result<()> {
    let transfer @ Transfer { ty, lanes, access, space } =
        Transfer::new(s, ("release", Ordering::Release))?;
    if space == Some(StateSpace::Const) {
        return Err(s.invalid("constant memory cannot be written"));
    }
    let pointer = s.pointer(0, space)?;
    let mut values = Vec::new();
    for (lane, part) in (0..).zip(s.lanes(1, lanes)?) {
        if !matches!(part, Operand::Sink) {
            values.push((lane, s.value_of(&part, ty, Fit::Wider)?));
        }
    }
    if transfer.is_whole(s, pointer) && values.len() == lanes as usize {
        let vector = s.b.build(&values.iter().map(|&(_, value)| value).collect::<Values>());
        s.b.store(pointer, vector, access);
    } else {
        for (lane, value) in values {
            let pointer = transfer.lane(s, pointer, lane);
            s.b.store(pointer, value, access);
        }
    }
    transfer.keep_warp_in_step(s);
    Ok(())
}

/// `cp.async` copies at once, so there is never anything to wait for.
pub fn copy(s: &mut Step) -> Result<()> {
    s.required(&[("async", ())])?;
    if s.flag("mbarrier") {
        return mbarrier::arrive_after_copies(s);
    } else if s.flag("commit_group") || s.flag("wait_all") {
        return Ok(());
    } else if s.flag("wait_group") {
        return s.read(0, U32).map(drop);
    }
    let operands = s.skip_cache_advice()?;
    let (to_space, from_space) = (s.space(), s.space());
    let (to, from, size) = (s.pointer(0, to_space)?, s.pointer(1, from_space)?, s.read(2, U32)?);
    let Some(bytes @ (4 | 8 | 16)) = s.b.function.as_signed(size) else {
        return Err(s.invalid("the size must be 4, 8 or 16"));
    };
    let wanted = match operands {
        3 => size,
        _ => s.read(3, U32).or_else(|_| {
            let (is_ignored, none) = (s.read(3, Pred)?, s.b.int(ir::Type::I32, 0));
            Ok(s.b.select(is_ignored, none, size))
        })?,
    };

    let (ty, access) = (ir::Type::I32.with_lanes(bytes as u32 / 4), Access::aligned(4));
    let whole = |s: &mut Step| {
        let value = s.b.load(ty, from, access);
        s.b.store(to, value, access);
        Values::new()
    };
    let part = |s: &mut Step| {
        let (zeros, count) = (s.b.int(ty, 0), s.b.cast(Cast::ZExt, wanted, ir::Type::I64));
        s.b.store(to, zeros, access);
        let has_bytes = s.b.compare_with(Compare::Ne, wanted, 0);
        s.when(has_bytes, |s| _ = s.b.inst(Op::MemCopy(access), &[to, from, count], &[]));
        Values::new()
    };
    let is_whole = s.b.compare(Compare::UGe, wanted, size);
    s.if_else(is_whole, Hint::Likely, whole, part);
    Ok(())
}

pub fn prefetch(s: &mut Step) -> Result<()> {
    s.skip_cache_advice()?;
    let space = s.space();
    let pointer = s.pointer(0, space)?;
    if s.b.ty(pointer).space() != Some(Space::Private) {
        s.b.inst(Op::Prefetch, &[pointer], &[]);
    }
    Ok(())
}

/// `applypriority` and `discard`. Discarded memory may hold anything, so also what it held.
pub fn advise(s: &mut Step) -> Result<()> {
    s.skip_cache_advice()?;
    let space = s.space();
    s.pointer(0, space)?;
    s.read(1, U32).map(drop)
}

/// A policy is opaque, and nothing here reads it.
pub fn create_policy(s: &mut Step) -> Result<()> {
    s.required(&[("range", ()), ("fractional", ()), ("cvt", ())])?;
    s.skip_cache_advice()?;
    s.space();
    let ty = s.ty(&[B64])?;
    (1..s.operand_count()).try_for_each(|index| s.operand(index).map(drop))?;
    let policy = s.b.int(ty.ir(), 0);
    s.write(0, policy)
}

//! What the threads of a warp do together.
//!
//! `members` is an instruction's mask as an `i64`, or zero for the threads that happen to be here.

use heddle_abi::WARP_SIZE;
use heddle_ir::{self as ir, Binary, Cast, Compare, Nest, Value};

use crate::error::Result;
use crate::step::Step;
use crate::types::Type::{self, *};

const INT: ir::Type = ir::Type::I32;
const LANE_BITS: i64 = WARP_SIZE as i64 - 1;

/// The forms without `.sync` have no mask.
fn members(s: &mut Step, index: usize) -> Result<Value> {
    let mask = if s.flag("sync") { s.read(index, B32)? } else { s.b.int(INT, 0) };
    Ok(s.b.cast(Cast::ZExt, mask, ir::Type::I64))
}

pub fn whole_warp(s: &mut Step) -> Value {
    s.b.int(ir::Type::I64, u32::MAX.into())
}

pub fn lane(s: &mut Step) -> Value {
    let lane = s.builtin("__heddle_sub_group_lane", &[], ir::Type::I64);
    s.b.cast(Cast::Trunc, lane, INT)
}

pub fn ballot(s: &mut Step, vote: Value, members: Value) -> Value {
    let votes =
        s.builtin_with_effects("__heddle_sub_group_ballot", &[vote, members], &[ir::Type::I64]);
    s.b.cast(Cast::Trunc, votes[0], INT)
}

/// The members that have not ended.
pub fn present(s: &mut Step, members: Value) -> Value {
    let yes = s.b.bool(true);
    ballot(s, yes, members)
}

pub fn value_at(s: &mut Step, value: Value, lane: Value, members: Value) -> Value {
    let ty = s.b.ty(value);
    let symbol = format!("__heddle_sub_group_shuffle_{ty}");
    s.builtin_with_effects(&symbol, &[value, lane, members], &[ty])[0]
}

pub fn synchronize(s: &mut Step, mask: Option<Value>) {
    let mask = mask.unwrap_or_else(|| s.b.int(INT, 0));
    let members = s.b.cast(Cast::ZExt, mask, ir::Type::I64);
    s.builtin_with_effects("__heddle_sub_group_barrier", &[members], &[]);
}

pub fn active_mask(s: &mut Step) -> Result<()> {
    s.ty(&[B32])?;
    let whoever = s.b.int(ir::Type::I64, 0);
    let active = present(s, whoever);
    s.write(0, active)
}

pub fn shuffle(s: &mut Step) -> Result<()> {
    use Binary::*;
    let step =
        s.required(&[("up", Some(Sub)), ("down", Some(Add)), ("bfly", Some(Xor)), ("idx", None)])?;
    let ty = s.ty(&[B32])?;
    let (value, operand, bounds) = (s.read(1, ty)?, s.read(2, ty)?, s.read(3, ty)?);
    let (members, lane, b) = (members(s, 4)?, lane(s), &mut s.b);

    let segment_bits = b.binary_with(LShr, bounds, 8);
    let [operand, clamp, segment_bits] =
        [operand, bounds, segment_bits].map(|it| b.binary_with(And, it, LANE_BITS));
    let (first, own_bits) = (b.binary(And, lane, segment_bits), b.not(segment_bits));
    let [picked, bound] = [operand, clamp].map(|index| {
        let within = b.binary(And, index, own_bits);
        b.binary(Or, first, within)
    });
    let source = step.map_or(picked, |step| b.binary(step, lane, operand));
    let exists =
        b.compare(if step == Some(Sub) { Compare::SGe } else { Compare::SLe }, source, bound);
    let source = b.select(exists, source, lane);

    let value = value_at(s, value, source, members);
    s.write(0, value)?;
    s.write_second(0, exists)
}

pub fn vote(s: &mut Step) -> Result<()> {
    #[derive(Clone, Copy, PartialEq)]
    enum Mode {
        All,
        Any,
        Uniform,
        Ballot,
    }
    let modes =
        [("all", Mode::All), ("any", Mode::Any), ("uni", Mode::Uniform), ("ballot", Mode::Ballot)];
    let mode = s.required(&modes)?;
    s.ty(&[if mode == Mode::Ballot { B32 } else { Pred }])?;
    let (vote, members) = (s.read(1, Pred)?, members(s, 2)?);
    let outcome = match mode {
        Mode::Ballot => ballot(s, vote, members),
        Mode::All => all(s, vote, members),
        Mode::Any => any(s, vote, members),
        Mode::Uniform => {
            let (all, any) = (all(s, vote, members), any(s, vote, members));
            s.b.compare(Compare::Eq, all, any)
        }
    };
    s.write(0, outcome)
}

fn any(s: &mut Step, vote: Value, members: Value) -> Value {
    let votes = ballot(s, vote, members);
    s.b.compare_with(Compare::Ne, votes, 0)
}

fn all(s: &mut Step, vote: Value, members: Value) -> Value {
    let objects = s.b.not(vote);
    let has_objection = any(s, objects, members);
    s.b.not(has_objection)
}

/// Folds each present member's `value` into `start`. `fold` also gets that member's bit.
fn fold_lanes(
    s: &mut Step,
    (value, members): (Value, Value),
    start: Value,
    fold: impl FnOnce(&mut Step, Value, Value, Value) -> Value,
) -> Value {
    let (present, zero, one) = (present(s, members), s.b.int(INT, 0), s.b.int(INT, 1));
    s.repeat(&[zero, start], |s, params| {
        let (lane, so_far) = (params[0], params[1]);
        let (theirs, bit) = (value_at(s, value, lane, members), s.b.binary(Binary::Shl, one, lane));
        let (folded, bit) = (fold(s, so_far, theirs, bit), s.b.binary(Binary::And, bit, present));
        let is_present = s.b.compare_with(Compare::Ne, bit, 0);
        let (folded, next) =
            (s.b.select(is_present, folded, so_far), s.b.binary(Binary::Add, lane, one));
        let again = s.b.compare_with(Compare::ULt, next, WARP_SIZE.into());
        (again, [next, folded][..].into(), [folded][..].into())
    })[0]
}

/// `match`.
pub fn compare_lanes(s: &mut Step) -> Result<()> {
    let (wants_all, ty) = (s.required(&[("any", false), ("all", true)])?, s.ty(&[B32, B64])?);
    let (value, members, none) = (s.read(1, ty)?, members(s, 2)?, s.b.int(INT, 0));
    let equals = fold_lanes(s, (value, members), none, |s, so_far, theirs, bit| {
        let (is_equal, more) =
            (s.b.compare(Compare::Eq, theirs, value), s.b.binary(Binary::Or, so_far, bit));
        s.b.select(is_equal, more, so_far)
    });
    if !wants_all {
        return s.write(0, equals);
    }
    let present = present(s, members);
    let all_equal = s.b.compare(Compare::Eq, equals, present);
    let mask = s.b.select(all_equal, present, none);
    s.write(0, mask)?;
    s.write_second(0, all_equal)
}

/// `redux`.
pub fn reduce(s: &mut Step) -> Result<()> {
    let ty: Type = s.ty(&[U32, S32, B32])?;
    let (min, max) = match ty.is_signed() {
        true => ((Binary::SMin, "smin", i32::MAX), (Binary::SMax, "smax", i32::MIN)),
        false => ((Binary::UMin, "umin", -1), (Binary::UMax, "umax", 0)),
    };
    let (op, name, identity) = s.required(&[
        ("add", (Binary::Add, "add", 0)),
        ("and", (Binary::And, "and", -1)),
        ("or", (Binary::Or, "or", 0)),
        ("xor", (Binary::Xor, "xor", 0)),
        ("min", min),
        ("max", max),
    ])?;
    let (value, members) = (s.read(1, ty)?, members(s, 2)?);
    let reduced = if s.b.function.is_literal(members) {
        let args = [value, s.b.int(INT, WARP_SIZE.into()), members];
        s.builtin_with_effects(&format!("__heddle_sub_group_reduce_{name}_{INT}"), &args, &[INT])[0]
    } else {
        let identity = s.b.int(INT, identity.into());
        fold_lanes(s, (value, members), identity, |s, so_far, theirs, _| {
            s.b.binary(op, so_far, theirs)
        })
    };
    s.write(0, reduced)
}

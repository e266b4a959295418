//! Reads mnemonics such as `add.nsw`, and infers the results of what they name.

use super::words::{DIMENSIONS, FLAGS, Word};
use crate::{
    Access, AliasClass, Atomic, Collective, Flags, Hint, Module, Op, Ordering, Space, Type,
};

/// Reads a mnemonic that says all there is to say about its operation.
pub(super) fn plain_op(mnemonic: &str) -> Option<(Op, Flags)> {
    let mut parts = mnemonic.split('.');
    let name = parts.next()?;
    let access = Access::aligned(1);
    let mut op = match name {
        "select" => Op::Select,
        "ptradd" => Op::PtrAdd,
        "splat" => Op::Splat,
        "build" => Op::Build,
        "extract" => Op::Extract,
        "insert" => Op::Insert,
        "reduce" => Op::Reduce(Word::from_word(parts.next()?)?),
        "load" => Op::Load(access),
        "store" => Op::Store(access),
        "masked_load" => Op::MaskedLoad(access),
        "masked_store" => Op::MaskedStore(access),
        "gather" => Op::Gather(access),
        "scatter" => Op::Scatter(access),
        "exchange" => Op::Atomic(Atomic::Exchange, access),
        "atomic" => Op::Atomic(Atomic::Update(Word::from_word(parts.next()?)?), access),
        "compare_exchange" => Op::CompareExchange(access),
        "fence" => Op::Fence(Word::from_word(parts.next()?)?),
        "memcopy" => Op::MemCopy(access),
        "memset" => Op::MemSet(access),
        "prefetch" => Op::Prefetch,
        "call_indirect" => Op::CallIndirect,
        "barrier" => Op::Barrier,
        "sub_group" => Op::Collective(collective(&mut parts)?),
        "print" => Op::Print,
        _ if let Some(op) = Word::from_word(name) => Op::Unary(op),
        _ if let Some(op) = Word::from_word(name) => Op::Binary(op),
        _ if let Some(op) = Word::from_word(name) => Op::Ternary(op),
        _ if let Some(op) = Word::from_word(name) => Op::Compare(op),
        _ if let Some(op) = Word::from_word(name) => Op::Cast(op),
        _ => {
            let axis = parts.next()?;
            Op::Query(Word::from_word(name)?, DIMENSIONS.iter().position(|&it| it == axis)? as u8)
        }
    };
    let others = parts.filter(|part| op.access_mut().and_then(|it| modify(it, part)).is_none());
    let flags = flags(others)?;
    Some((op, flags))
}

fn collective<'a>(parts: &mut impl Iterator<Item = &'a str>) -> Option<Collective> {
    Some(match parts.next()? {
        "shuffle" => Collective::Shuffle,
        "ballot" => Collective::Ballot,
        "reduce" => {
            Collective::Reduce(Word::from_word(parts.next()?)?, parts.next()?.parse().ok()?)
        }
        "scan" => Collective::Scan(Word::from_word(parts.next()?)?),
        "barrier" => Collective::Barrier,
        _ => return None,
    })
}

/// `None` if `modifier` says nothing about an access.
fn modify(access: &mut Access, modifier: &str) -> Option<()> {
    if modifier == "volatile" {
        access.volatile = true;
    } else if let Some(bytes) = modifier.strip_prefix("align") {
        access.align = bytes.parse().ok()?;
    } else if let Some(class) = modifier.strip_prefix("class") {
        access.class = Some(AliasClass(class.parse().ok()?));
    } else {
        access.ordering = Some(Ordering::from_word(modifier)?);
    }
    Some(())
}

pub(super) fn flags<'a>(mut modifiers: impl Iterator<Item = &'a str>) -> Option<Flags> {
    modifiers.try_fold(Flags::NONE, |flags, modifier| {
        Some(flags | FLAGS.iter().find(|(word, _)| *word == modifier)?.1)
    })
}

/// The hint of `mnemonic`, if that is `name` with or without one.
pub(super) fn hinted(mnemonic: &str, name: &str) -> Option<Hint> {
    match mnemonic.strip_prefix(name)? {
        "" => Some(Hint::None),
        ".likely" => Some(Hint::Likely),
        ".unlikely" => Some(Hint::Unlikely),
        _ => None,
    }
}

/// The type of result `index` of an operation without blocks, from the `args` known so far.
pub(super) fn infer(module: &Module, op: &Op, args: &[Option<Type>], index: usize) -> Option<Type> {
    let from = |first: usize| args.iter().skip(first).find_map(|&ty| ty);
    let arg = |index: usize| args.get(index).copied().flatten();
    let lanes = |ty: Type, count: usize| Some(ty.with_lanes(u16::try_from(count).ok()?.into()));
    match op {
        Op::Unary(_) | Op::Binary(_) | Op::Ternary(_) => from(0),
        Op::Compare(_) => Some(Type::BOOL.with_lanes(from(0)?.lanes())),
        Op::CompareExchange(_) if index == 1 => Some(Type::BOOL),
        Op::Select | Op::Atomic(..) | Op::CompareExchange(_) => from(1),
        Op::PtrAdd | Op::Insert => arg(0),
        Op::Build => lanes(from(0)?, args.len()),
        Op::Shuffle(picks) => lanes(from(0)?, picks.len()),
        Op::Extract | Op::Reduce(_) => arg(0).map(Type::element),
        Op::SlotAddress(_) => Some(Type::ptr(Space::Private)),
        &Op::GlobalAddress(id) => Some(Type::ptr(module.globals.get(id)?.space)),
        &Op::Call(id) => module.functions.get(id)?.returns.get(index).copied(),
        Op::Query(..) | Op::Collective(Collective::Ballot) => Some(Type::I64),
        Op::Collective(_) => arg(0),
        Op::Print => Some(Type::I32),
        _ => None,
    }
}

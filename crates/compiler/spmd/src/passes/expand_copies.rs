//! Turns `MemCopy` and `MemSet` of a known size into loads and stores, which lanes can share.

use heddle_ir::{
    Access, Binary, Block, Builder, Cast, Function, Inst, Nest, Op, Space, Type, Value, Values,
};

use crate::analysis::address::root_and_offsets;
use crate::rewrite::Renames;

/// Longer copies become loops.
const MAX_STRAIGHT_WORDS: i64 = 32;

pub fn expand_copies(function: &mut Function, block: Block) {
    Renames::default().rewrite(function, block, &mut expand);
}

fn expand(b: &mut Builder, inst: Inst) -> Option<Values> {
    let data = b.function[inst].clone();
    let (Op::MemCopy(access) | Op::MemSet(access)) = data.op else { return None };
    let (to, source) = (data.args[0], data.args[1]);
    let bytes =
        b.function.as_signed(data.args[2]).filter(|&bytes| bytes >= 0 && access.is_plain())?;
    let word_bytes = 1 << (bytes as u32 | access.align | 4).trailing_zeros();
    let word = Type::int(8 * word_bytes as u32);
    let access = Access::aligned(word_bytes as u32);
    let read = |b: &mut Builder, offset| {
        if b.ty(source).is_int() {
            let byte = b.cast(Cast::ZExt, source, word);
            return b.binary_with(Binary::Mul, byte, 0x0101_0101);
        }
        let address = b.ptr_add(source, offset);
        b.load(word, address, access)
    };
    let write = |b: &mut Builder, offset, value| {
        let address = b.ptr_add(to, offset);
        b.store(address, value, access);
    };
    if bytes <= MAX_STRAIGHT_WORDS * word_bytes {
        let offsets: Vec<_> =
            (0..bytes / word_bytes).map(|n| b.int(Type::I64, n * word_bytes)).collect();
        let values: Vec<_> = offsets.iter().map(|&offset| read(b, offset)).collect();
        offsets.into_iter().zip(values).for_each(|(offset, value)| write(b, offset, value));
    } else if b.ty(source).is_int() || are_apart(b.function, to, source) {
        let start = b.int(Type::I64, 0);
        b.count(start, data.args[2], word_bytes, |b, offset| {
            let value = read(b, offset);
            write(b, offset, value);
        });
    } else {
        return None;
    }
    Some(Values::new())
}

fn are_apart(function: &Function, a: Value, b: Value) -> bool {
    let slot = |pointer| match function.producer(root_and_offsets(function, pointer).0)?.op {
        Op::SlotAddress(slot) => Some(slot),
        _ => None,
    };
    match [a, b].map(|pointer| function.ty(pointer).space()) {
        [Some(Space::Generic), _] | [_, Some(Space::Generic)] => false,
        [Some(Space::Private), Some(Space::Private)] => {
            slot(a).zip(slot(b)).is_some_and(|(a, b)| a != b)
        }
        spaces => spaces.contains(&Some(Space::Private)),
    }
}

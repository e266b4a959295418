//! One work-item's instruction, as both lowerings emit it.

use heddle_ir::{Access, Atomic, Builder, Compare, InstData, Op, Value, Values};

use crate::rewrite::{emit_like, one};
use crate::team::is_exclusive;

/// One thread runs a whole group, so local atomics need no lock.
pub fn emit_scalar(b: &mut Builder, data: &InstData, args: &[Value]) -> Values {
    let (Op::Atomic(_, access) | Op::CompareExchange(access)) = data.op else {
        return emit_like(b, data, args);
    };
    if !is_exclusive(b.ty(args[0])) {
        return emit_like(b, data, args);
    }
    let access = Access { volatile: false, ordering: None, ..access };
    let old = b.load(b.ty(args[1]), args[0], access);
    let (new, results) = match data.op {
        Op::Atomic(Atomic::Update(op), _) => (b.binary(op, old, args[1]), one(old)),
        Op::Atomic(Atomic::Exchange, _) => (args[1], one(old)),
        _ => {
            let matches = b.compare(Compare::Eq, old, args[1]);
            (b.select(matches, args[2], old), [old, matches][..].into())
        }
    };
    b.store(args[0], new, access);
    results
}

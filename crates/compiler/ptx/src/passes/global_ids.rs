//! Finds `blockIdx * blockDim + threadIdx` in sums, and asks for the global id in its place. If the
//! kernel then cannot tell its blocks apart, the vectorizer merges them into long rows.

use heddle_ir::{Binary, Builder, Cast, Function, Inst, Op, Query, Type, Value};
use smallvec::{SmallVec, smallvec};

/// Compilers reorder the terms of a sum, but only of a short one.
const MAX_TERMS: usize = 6;

type Terms = SmallVec<[Value; MAX_TERMS]>;

pub fn find_global_ids(function: &mut Function) {
    for block in function.layout.clone() {
        for inst in std::mem::take(&mut function[block].insts) {
            if let Some((axis, rest)) = split_sum(function, inst) {
                let ty = function.ty(function[inst].results[0]);
                let b = &mut Builder { location: function[inst].location, function, block };
                let id = b.value(Op::Query(Query::GlobalId, axis), &[], Type::I64);
                let (id, zero) = (b.cast(Cast::Trunc, id, ty), b.int(ty, 0));
                let rest =
                    rest.into_iter().fold(zero, |sum, term| b.binary(Binary::Add, sum, term));
                function[inst].args = smallvec![id, rest];
            }
            function[block].insts.push(inst);
        }
    }
}

/// If `inst` adds up to a global id and other terms, the id's axis and those terms.
fn split_sum(function: &Function, inst: Inst) -> Option<(u8, Terms)> {
    let addends = |value| function.producer(value).filter(|it| it.op == Op::Binary(Binary::Add));
    let sum = addends(*function[inst].results.first()?)?;
    let mut terms = Terms::from_slice(&sum.args);
    loop {
        for axis in 0..3 {
            let is =
                |value: Value, query| query_of(function, value) == Some(&Op::Query(query, axis));
            let is_start = |&value: &Value| {
                let product =
                    function.producer(value).filter(|it| it.op == Op::Binary(Binary::Mul));
                let is_in_order = |a, b| is(a, Query::GroupId) && is(b, Query::LocalSize);
                product.is_some_and(|it| {
                    is_in_order(it.args[0], it.args[1]) || is_in_order(it.args[1], it.args[0])
                })
            };
            if let Some(start) = terms.iter().position(is_start)
                && let Some(local) = terms.iter().position(|&term| is(term, Query::LocalId))
            {
                terms.remove(start.max(local));
                terms.remove(start.min(local));
                return Some((axis, terms));
            }
        }
        let (index, inner) =
            terms.iter().enumerate().find_map(|(at, &it)| Some((at, addends(it)?)))?;
        if terms.len() == MAX_TERMS {
            return None;
        }
        terms.remove(index);
        terms.extend_from_slice(&inner.args);
    }
}

/// The operation behind conversions that change no id or size, all of which fit in 31 bits.
fn query_of(function: &Function, value: Value) -> Option<&Op> {
    let mut inst = function.producer(value)?;
    for _ in 0..2 {
        let is_wide = function.ty(*inst.results.first()?).bits() >= 32;
        if is_wide && matches!(inst.op, Op::Cast(Cast::Trunc | Cast::ZExt | Cast::SExt)) {
            inst = function.producer(inst.args[0])?;
        }
    }
    Some(&inst.op).filter(|_| function.ty(value).bits() <= 64)
}

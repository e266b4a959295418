//! Finds the loops whose rounds LLVM can run side by side, when work-items run one at a time.

use heddle_ir::{Binary, Function, Op, Value};
use rustc_hash::FxHashSet;

use crate::nested::{LoopParts, defines};
use crate::passes::unroll::{row_walk, step_of};

/// The bytes of the widest element that the loop walks over, if its rounds are independent.
pub fn independent_rounds(function: &Function, parts: &LoopParts) -> Option<u32> {
    let inner = defines(function, parts.body);
    let is_counter = |&param: &Value| step_of(function, parts, param).is_some();
    let sums: FxHashSet<Value> =
        parts.params.iter().copied().filter(|it| !is_counter(it)).collect();
    // The values that hold a sum so far, and those that come from memory.
    let (mut summed, mut loaded) = (sums, FxHashSet::<Value>::default());
    let mut widest = None;
    for &inst in &function[parts.body].insts {
        let data = &function[inst];
        if data.args.iter().any(|arg| summed.contains(arg)) {
            let Op::Binary(op) = data.op else { return None };
            let ty = function.ty(data.results[0]);
            op.identity(ty).filter(|_| ty.is_int() && op != Binary::Mul)?;
            summed.insert(data.results[0]);
        }
        match data.op {
            Op::Load(access) | Op::Store(access) if access.is_plain() => {
                let ty = function.ty(*data.args.get(1).or(data.results.first())?);
                if ty.is_vector() {
                    return None;
                } else if row_walk(function, parts, data.args[0], ty.bytes()) {
                    widest = widest.max(Some(ty.bytes()));
                } else if inner.contains(&data.args[0]) || data.results.is_empty() {
                    return None;
                }
                loaded.extend(&data.results);
            }
            ref op if !op.is_pure() => return None,
            _ if data.args.iter().any(|arg| loaded.contains(arg)) => loaded.extend(&data.results),
            _ => {}
        }
    }
    widest.filter(|_| !loaded.contains(&parts.again))
}

//! Works out whether a loop would go round again, supposing that some of its values are known.

use heddle_ir::{Block, Function, Op, Value, Values, fold};
use rustc_hash::FxHashMap;

use crate::nested::{Arms, LoopParts};

/// `known` gives the bits of some results within the loop. The function gains only constants.
pub fn ends_supposing(function: &mut Function, parts: &LoopParts, known: &[(Value, u128)]) -> bool {
    let mut equals = FxHashMap::default();
    for &(value, bits) in known {
        equals.insert(value, function.constant(function.ty(value), bits));
    }
    follow(function, parts.body, &mut equals);
    function.as_bits(*equals.get(&parts.again).unwrap_or(&parts.again)) == Some(0)
}

fn follow(function: &mut Function, block: Block, equals: &mut FxHashMap<Value, Value>) {
    for inst in function[block].insts.clone() {
        let data = function[inst].clone();
        let mut definitions = Vec::new();
        match data.op {
            Op::If { .. } => {
                let Arms { condition, blocks, yields: [then, otherwise], .. } =
                    Arms::of(function, inst);
                blocks.into_iter().for_each(|arm| follow(function, arm, equals));
                let arms = then.into_iter().zip(otherwise);
                definitions.extend(
                    arms.map(|(a, b)| (Op::Select, Values::from_slice(&[condition, a, b]))),
                );
            }
            op if op.is_pure() => definitions.push((op, data.args)),
            _ => {}
        }
        for (result, (op, args)) in data.results.into_iter().zip(definitions) {
            let args = Values::from_iter(args.iter().map(|arg| *equals.get(arg).unwrap_or(arg)));
            if let Some(equal) = fold(function, &op, &args, function.ty(result)) {
                equals.entry(result).or_insert(equal);
            }
        }
    }
}

//! Float division and square roots need not be correctly rounded, unless the program asks for it.
//! The GPU's quicker forms are within 2 ULP.

use crate::Module;
use crate::handle::{Builder, Opcode::*, Unit, Value};
use crate::program::EXACT_ROOTS;

/// How the parameter of each float overload is mangled.
const FLOATS: [&str; 6] = ["f", "Dv2_f", "Dv3_f", "Dv4_f", "Dv8_f", "Dv16_f"];

/// Comes before inlining, as each function may have been compiled with other options.
pub fn relax_roots(module: &Module) {
    let unit = Unit::of(module);
    for float in FLOATS {
        let exact = unit.function(&format!("_Z4sqrt{float}")).filter(|it| it.is_declaration());
        for call in exact.map(Value::calls).unwrap_or_default() {
            if call.enclosing_function().mark(EXACT_ROOTS).is_none() {
                let quick =
                    unit.declare(&format!("_Z11native_sqrt{float}"), call.called_signature());
                unit.make_pure(quick);
                call.set_operand(call.operand_count() - 1, quick);
            }
        }
    }
}

/// Comes after optimization, which makes a product of many a division. Clang marks the others.
pub fn relax_divisions(module: &Module) {
    let unit = Unit::of(module);
    let is_loose = |inst: &Value| {
        inst.opcode() == Some(LLVMFDiv)
            && inst.ty().element() == unit.float(32)
            && unit.has_attached(*inst, "fpmath")
    };
    for division in
        Vec::from_iter(unit.defined_functions().flat_map(Value::instructions).filter(is_loose))
    {
        let (b, ty) = (Builder::before(unit, division), division.ty());
        let operands = [0, 1].map(|side| division.operand(side));
        let quotient = if ty.is_vector() {
            (0..ty.lanes()).fold(ty.poison(), |vector, lane| {
                let lane = unit.int(32).int(lane.into());
                let operands = operands.map(|operand| b.extract(operand, lane));
                b.insert(vector, b.intrinsic("nvvm.div.full", &[], &operands), lane)
            })
        } else {
            b.intrinsic("nvvm.div.full", &[], &operands)
        };
        division.replace_uses(quotient);
    }
}

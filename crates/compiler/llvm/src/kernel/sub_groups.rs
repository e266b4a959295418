//! Tells LLVM what it can know about sub-groups.

use heddle_abi::Variant;

use crate::Module;
use crate::handle::{Builder, Opcode::*, Unit, Value};
use crate::program::SUB_GROUP_PREFIX;

pub const BARRIER: &str = "__heddle_sub_group_barrier";

/// The value of `memory` that says `inaccessiblemem: readwrite`.
const ONLY_HIDDEN_MEMORY: u64 = 0b11 << 2;

/// What is not inlined runs lane by lane, so a barrier there for whoever is present has no use.
pub fn drop_lone_barriers(module: &mut Module, kernel: &str) {
    let calls = Unit::of(module).function(BARRIER).into_iter().flat_map(Value::calls);
    for call in calls.filter(|call| call.operand(0).is_zero()) {
        if call.enclosing_function().name() != kernel {
            // SAFETY: the module is borrowed exclusively, and each call is listed once.
            unsafe { call.erase() };
        }
    }
}

pub fn bind(module: &mut Module, size: u32, variant: &Variant) {
    module.replace_calls("__heddle_sub_group_capacity", |_, call| Some(call.ty().int(size.into())));
    let unit = Unit::of(module);
    let is_used = |it: &Value| it.name().starts_with(SUB_GROUP_PREFIX) && !it.calls().is_empty();
    let primitives: Vec<_> = unit.declared_functions().filter(is_used).collect();
    for &primitive in primitives.iter().filter(|primitive| primitive.name() != BARRIER) {
        unit.add_attribute(primitive, None, "memory", ONLY_HIDDEN_MEMORY);
    }
    if let Some(local_size) = variant.local_size
        && local_size[0].is_multiple_of(size)
        && !primitives.is_empty()
    {
        derive_ids(module, size, local_size);
    }
}

/// Spells the ids in terms of the sub-group and the lane, where each row holds whole sub-groups.
/// LLVM then sees that `id / size` and `id < size` are the same for all lanes.
fn derive_ids(module: &mut Module, size: u32, local_size: [u32; 3]) {
    let dimension = |call: Value| {
        let literal = call.arguments().next().and_then(Value::as_signed);
        literal.expect("the library names a dimension by a literal") as usize
    };
    module.replace_calls("__heddle_global_id", |unit, call| {
        let b = &Builder::before(unit, call);
        let (args, side): (Vec<_>, _) = (call.arguments().collect(), local_size[dimension(call)]);
        let [offset, group, local] =
            ["global_offset", "group_id", "local_id"].map(|query| ask(b, query, &args));
        let before = b.binary(LLVMMul, group, call.ty().int(side.into()));
        Some(b.binary(LLVMAdd, offset, b.binary(LLVMAdd, before, local)))
    });
    module.replace_calls("__heddle_local_id", |unit, call| {
        let b = &Builder::before(unit, call);
        let number = |number: u32| call.ty().int(number.into());
        let (axis, sides) = (dimension(call), [local_size[0] / size, local_size[1], local_size[2]]);
        let step = number(sides[..axis].iter().product());
        let steps = b.binary(LLVMUDiv, ask(b, "sub_group_id", &[]), step);
        let place = b.binary(LLVMURem, steps, number(sides[axis]));
        if axis > 0 {
            return Some(place);
        }
        let first = b.binary(LLVMMul, place, number(size));
        Some(b.binary(LLVMAdd, first, ask(b, "sub_group_lane", &[])))
    });
}

fn ask<'m>(b: &Builder<'m>, query: &str, args: &[Value<'m>]) -> Value<'m> {
    let (unit, name) = (b.unit, format!("__heddle_{query}"));
    let params: Vec<_> = args.iter().map(|arg| arg.ty()).collect();
    let declare = || unit.add_function(&name, unit.int(64).function(&params));
    b.call_function(unit.function(&name).unwrap_or_else(declare), args)
}

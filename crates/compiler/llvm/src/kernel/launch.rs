//! Answers the questions that only [`Launch`] itself can: those about a group that is smaller than
//! the others of its launch.

use std::mem::offset_of;

use heddle_abi::{Kernel, Launch, Variant};

use crate::Module;
use crate::handle::{Builder, Opcode::*, Unit, Value, space};

/// A partial group runs in a launch of its own, whose offset and local size are not those enqueued.
pub fn answer_as_enqueued(module: &mut Module, description: &Kernel, variant: &Variant) {
    const LOCAL_SIZE: &str = "__heddle_enqueued_local_size";
    if variant.whole_groups || !description.allows_partial_groups {
        return module.replace_calls(LOCAL_SIZE, |unit, call| {
            let actual = unit.declare("__heddle_local_size", call.called_signature());
            Some(Builder::before(unit, call).call_function(actual, &[call.operand(0)]))
        });
    }
    let fields = [
        (LOCAL_SIZE, offset_of!(Launch, enqueued_local_size)),
        ("__heddle_global_offset", offset_of!(Launch, enqueued_offset)),
    ];
    for (name, field) in fields {
        module.replace_calls(name, |unit, call| {
            let dimension = call.operand(0).as_signed().expect("the library passes a literal");
            Some(read(unit, call.enclosing_function(), field + 8 * dimension as usize))
        });
    }
}

/// The `u64` at this offset in the launch, which `function` loads at its start.
pub fn read<'m>(unit: Unit<'m>, function: Value<'m>, offset: usize) -> Value<'m> {
    let (b, word) = (Builder::at_start_of(unit, function), unit.int(64));
    let query = unit.declare("__heddle_launch", word.function(&[unit.int(32)]));
    unit.make_pure(query);
    let launch = b.call_function(query, &[unit.int(32).zero()]);
    let launch = b.cast(LLVMIntToPtr, launch, unit.pointer_into(space::CONSTANT));
    b.load(word, b.index(unit.int(8), launch, word.int(offset as i64)))
}

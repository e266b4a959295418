//! Answers the questions that only [`Launch`] itself can: those about a group that is smaller than
//! the others of its launch, and how to reach the host.

use std::mem::offset_of;

use heddle_abi::{Kernel, Launch, Variant};

use crate::Module;
use crate::handle::{Builder, Opcode::*, Unit, Value, space};
use crate::program::SERVE;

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

pub fn call_services(module: &mut Module) {
    module.replace_calls(SERVE, |unit, call| {
        let (b, function) = (Builder::before(unit, call), call.enclosing_function());
        let serve = read(unit, function, offset_of!(Launch, serve));
        let serve = b.cast(LLVMIntToPtr, serve, unit.pointer_into(space::PRIVATE));
        let args: Vec<_> = [address(&b)].into_iter().chain(call.arguments()).collect();
        let params: Vec<_> = args.iter().map(|arg| arg.ty()).collect();
        Some(b.call(call.ty().function(&params), serve, &args))
    });
}

/// The `u64` at this offset in the launch, which `function` loads at its start.
pub fn read<'m>(unit: Unit<'m>, function: Value<'m>, offset: usize) -> Value<'m> {
    let (b, word) = (Builder::at_start_of(unit, function), unit.int(64));
    b.load(word, b.index(unit.int(8), address(&b), word.int(offset as i64)))
}

fn address<'m>(b: &Builder<'m>) -> Value<'m> {
    let unit = b.unit;
    let query = unit.declare("__heddle_launch", unit.int(64).function(&[unit.int(32)]));
    unit.make_pure(query);
    let launch = b.call_function(query, &[unit.int(32).zero()]);
    b.cast(LLVMIntToPtr, launch, unit.pointer_into(space::CONSTANT))
}

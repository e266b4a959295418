//! Moves variables out of the kernel's own module: those that the whole program shares, and local
//! ones that are more than static shared memory can hold.

use heddle_abi::MEMORY_ALIGN;
use llvm_sys::prelude::LLVMValueRef;

use crate::Module;
use crate::handle::{Builder, Opcode::*, Unit, Value, space};
use crate::program::offset_in_block;

/// The limit is 48 KiB. The rest is for padding, and for a copy of the launch.
const STATIC_SHARED_BYTES: u64 = 47 << 10;
const DYNAMIC: &str = "heddle_dynamic";

pub fn move_into_block(module: &Module) {
    let unit = Unit::of(module);
    let word = unit.int(64);
    for variable in unit.variables() {
        let Some(offset) = offset_in_block(unit, variable) else { continue };
        replace(unit, variable, |b| {
            let block =
                b.call_function(unit.declare("__heddle_variables", word.function(&[])), &[]);
            b.cast(LLVMIntToPtr, b.binary(LLVMAdd, block, word.int(offset as i64)), variable.ty())
        });
    }
}

/// Gives the bytes of dynamic shared memory that the variables now take.
pub fn move_large_locals(module: &Module) -> u64 {
    let unit = Unit::of(module);
    let is_local = |variable: &Value| variable.ty().space() == Some(space::LOCAL);
    let mut end = 0_u64;
    let place = |variable: Value<'_>| {
        let ty = variable.symbol_type();
        let start =
            end.next_multiple_of(variable.align().max(Unit::of(module).natural_align(ty)).into());
        end = start + Unit::of(module).stride(ty);
        start
    };
    let locals = Vec::from_iter(unit.variables().filter(is_local));
    let starts = Vec::from_iter(locals.iter().copied().map(place));
    if end <= STATIC_SHARED_BYTES {
        return 0;
    }
    for (variable, start) in locals.into_iter().zip(starts) {
        replace(unit, variable, |b| in_dynamic_memory(b, unit.int(64).int(start as i64)));
    }
    end.next_multiple_of(MEMORY_ALIGN as u64)
}

pub fn in_dynamic_memory<'m>(b: &Builder<'m>, offset: Value<'m>) -> Value<'m> {
    let (unit, byte) = (b.unit, b.unit.int(8));
    let add =
        || unit.add_variable(DYNAMIC, byte.array(0), space::LOCAL, MEMORY_ALIGN as u32, false);
    let start = unit.variables().find(|variable| variable.name() == DYNAMIC).unwrap_or_else(add);
    b.index(byte, start, offset)
}

/// Each instruction that uses `variable` gets what `address` builds at the start of its function.
fn replace<'m>(unit: Unit<'m>, variable: Value<'m>, address: impl Fn(&Builder<'m>) -> Value<'m>) {
    unsafe extern "C" {
        fn heddle_expand_constants_of(variable: LLVMValueRef);
    }
    // SAFETY: the variable is live, and no handle of a constant that is built on it is held.
    unsafe { heddle_expand_constants_of(variable.raw()) };
    for user in variable.users().into_iter().filter(|user| user.is_instruction()) {
        let address = address(&Builder::at_start_of(unit, user.enclosing_function()));
        for index in (0..user.operand_count()).filter(|&index| user.operand(index) == variable) {
            user.set_operand(index, address);
        }
    }
}

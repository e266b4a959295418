//! Finds the spaces that generic pointers point into.
//!
//! Mostly the code shows where the pointer comes from. Otherwise its address tells: all spaces share
//! one range of addresses, and private and local memory belong to the running thread.

use std::mem::offset_of;

use heddle_abi::Launch;
use rustc_hash::FxHashSet;

use super::launch;
use crate::handle::{Builder, IntPredicate::*, Opcode::*, Unit, Value, space};
use crate::program::SPACE_TESTS;
use crate::{Error, Module, passes};

pub fn resolve(module: &mut Module) -> Result<(), Error> {
    answer_tests(module);
    passes::infer_spaces(module)?;
    unify_nulls(Unit::of(module));
    Ok(())
}

/// LLVM allows that null differs from space to space, and so would not fold a test for it.
fn unify_nulls(unit: Unit) {
    let generic = unit.pointer_into(space::GENERIC);
    for named in [space::PRIVATE, space::GLOBAL, space::CONSTANT, space::LOCAL] {
        let named = unit.pointer_into(named);
        for (from, to) in [(generic, named), (named, generic)] {
            // SAFETY: no value is held.
            unsafe { from.zero().constant_in_space(to).replace_constant(to.zero()) };
        }
    }
}

fn answer_tests(module: &mut Module) {
    let unit = Unit::of(module);
    let tests = SPACE_TESTS.iter().filter_map(|(name, _)| unit.function(name));
    if tests.flat_map(Value::calls).any(|call| evident_space(call.operand(0)).is_none()) {
        pad_local_variables(unit);
    }
    for (name, wanted) in SPACE_TESTS {
        module.replace_calls(name, |unit, call| {
            Some(match evident_space(call.operand(0)) {
                Some(space) => call.ty().int((space == wanted).into()),
                None => test_address(unit, call, wanted),
            })
        });
    }
}

/// The one space that all origins of `pointer` are in. Constant memory counts as global.
fn evident_space(pointer: Value) -> Option<u32> {
    let (mut pending, mut seen, mut found) = (vec![pointer], FxHashSet::default(), None);
    while let Some(pointer) = pending.pop() {
        if !seen.insert(pointer) {
            continue;
        }
        match (pointer.ty().space()?, pointer.opcode()) {
            (space::GENERIC, Some(LLVMAddrSpaceCast | LLVMGetElementPtr | LLVMFreeze)) => {
                pending.push(pointer.operand(0));
            }
            (space::GENERIC, Some(LLVMSelect)) => pending.extend(pointer.operands().skip(1)),
            (space::GENERIC, Some(LLVMPHI)) => pending.extend(pointer.operands()),
            (space::GENERIC, _) => return None,
            (space, _) => {
                let space = if space == space::CONSTANT { space::GLOBAL } else { space };
                if *found.get_or_insert(space) != space {
                    return None;
                }
            }
        }
    }
    found
}

fn local_variables<'m>(unit: Unit<'m>) -> impl Iterator<Item = Value<'m>> {
    let is_local = |variable: &Value| variable.ty().space() == Some(space::LOCAL);
    unit.variables().filter(is_local).filter(|variable| !variable.users().is_empty())
}

/// A pointer may stand just past a local variable, where a private one could otherwise begin.
fn pad_local_variables(unit: Unit) {
    for variable in local_variables(unit).collect::<Vec<_>>() {
        let ty = unit.int(8).array(unit.stride(variable.symbol_type()) + 1);
        let align = variable.align().max(unit.natural_align(variable.symbol_type()));
        let padded = unit.add_variable(&variable.name(), ty, space::LOCAL, align, false);
        padded.set_initializer(ty.undef());
        unit.make_internal(padded);
        // SAFETY: only variables are held.
        unsafe { variable.replace_constant(padded) };
    }
}

fn test_address<'m>(unit: Unit<'m>, call: Value<'m>, wanted: u32) -> Value<'m> {
    let (b, word) = (Builder::before(unit, call), unit.int(64));
    let address = b.cast(LLVMPtrToInt, call.operand(0), word);
    let is_within = |start, size| b.compare(LLVMIntULT, b.binary(LLVMSub, address, start), size);
    let is_in_span = |field: usize| {
        let [start, size] =
            [0, 8].map(|at| launch::read(unit, call.enclosing_function(), field + at));
        is_within(start, size)
    };
    let is_local = || {
        let in_variables = local_variables(unit).map(|variable| {
            let size = word.int(unit.stride(variable.symbol_type()) as i64);
            is_within(b.cast(LLVMPtrToInt, variable, word), size)
        });
        let in_arguments = is_in_span(offset_of!(Launch, local_memory));
        in_variables.fold(in_arguments, |any, this| b.binary(LLVMOr, any, this))
    };
    let is_threads_own = || is_in_span(offset_of!(Launch, thread_memory));
    match wanted {
        space::LOCAL => is_local(),
        space::PRIVATE => b.binary(LLVMAnd, is_threads_own(), b.not(is_local())),
        _ => b.not(is_threads_own()),
    }
}

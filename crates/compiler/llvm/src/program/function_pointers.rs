//! Replaces the addresses of functions by numbers, and calls through them by a choice of direct calls.
//!
//! Each kernel's code has its own copies of the functions that it calls, yet a pointer that one
//! kernel stores must work in another. Direct calls can also be inlined and vectorized.

use rustc_hash::FxHashMap;

use crate::Module;
use crate::handle::{Builder, IntPredicate::LLVMIntEQ, Type, Unit, Value, ValueKind};

/// C++ tells pointers to virtual members by their lowest bit, so numbers are aligned as code is.
const SPACING: u64 = 16;

pub fn number_functions(module: &mut Module) {
    // These only list what `used` and `annotate` attributes name.
    module.erase_variables(|variable| variable.name().starts_with("llvm."));

    let unit = Unit::of(module);
    let calls = unit.defined_functions().flat_map(Value::instructions);
    let indirect: Vec<_> = calls.filter(|&call| is_indirect(call)).collect();
    let mut candidates = FxHashMap::<Type, Vec<_>>::default();
    for (index, function) in (1..).zip(unit.defined_functions().filter(is_pointed_to)) {
        let (number, calls) = (function.ty().constant(&[index * SPACING]), function.calls());
        // SAFETY: only instructions and functions are held, and the number is not built on one.
        unsafe { function.replace_constant(number) };
        calls.into_iter().for_each(|call| call.set_operand(call.operand_count() - 1, function));
        candidates.entry(function.symbol_type()).or_default().push((number, function));
    }

    let mut dispatchers = FxHashMap::default();
    for call in indirect {
        let signature = call.called_signature();
        let args: Vec<_> = call.arguments().chain([call.callee()]).collect();
        let dispatcher = *dispatchers.entry((signature, call.callee().ty())).or_insert_with(|| {
            dispatcher(unit, call, &args, candidates.get(&signature).map_or(&[], Vec::as_slice))
        });
        call.replace_uses(Builder::before(unit, call).call_function(dispatcher, &args));
        // SAFETY: each call is listed once, and nothing above has kept it.
        unsafe { call.erase() };
    }
}

fn is_indirect(instruction: Value) -> bool {
    let is_pointer =
        |callee: Value| !callee.is_function() && callee.kind() != ValueKind::LLVMInlineAsmValueKind;
    instruction.called().is_some_and(is_pointer)
}

fn is_pointed_to<'m>(&function: &Value<'m>) -> bool {
    let only_calls = |user: Value<'m>| {
        user.called() == Some(function) && user.arguments().all(|argument| argument != function)
    };
    !function.users().into_iter().all(only_calls)
}

/// A function of `args`, the last of which says which candidate gets the others. If none, it gives zero.
fn dispatcher<'m>(
    unit: Unit<'m>,
    call: Value<'m>,
    args: &[Value<'m>],
    candidates: &[(Value<'m>, Value<'m>)],
) -> Value<'m> {
    let types: Vec<_> = args.iter().map(|arg| arg.ty()).collect();
    let dispatcher = unit.add_portable_function("heddle.dispatch", call.ty().function(&types));
    unit.make_internal(dispatcher);
    let b = Builder::new(unit, dispatcher);
    b.enter(b.add_block());
    let mut params: Vec<_> = dispatcher.params().collect();
    let pointer = b.cast_space(params.pop().expect("the callee comes last"), unit.pointer());
    let returns = call.ty() != unit.void();
    for &(number, function) in candidates {
        let (found, next) = (b.add_block(), b.add_block());
        b.branch(b.compare(LLVMIntEQ, pointer, number), found, next);
        b.enter(found);
        b.ret(Some(b.call_function(function, &params)).filter(|_| returns).as_slice());
        b.enter(next);
    }
    b.ret(returns.then(|| call.ty().zero()).as_slice());
    dispatcher
}

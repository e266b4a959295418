//! Modules in text form, lowered and then run by the IR's interpreter.

mod assemble;
mod constants;
mod functions;
mod refusals;

use assemble::assemble;
use heddle_ir::interpret::{Machine, Settings};
use heddle_spirv::{Options, lower};

/// Calls the function that is exported as `f`, whose arguments are scalars, and gives the lanes of
/// all its results.
#[track_caller]
fn call_with(text: &str, options: &Options, arguments: &[u64]) -> Vec<u64> {
    let module = lower(&assemble(text), options).unwrap().module;
    let arguments: Vec<_> = arguments.iter().map(|&bits| vec![bits.into()]).collect();
    let mut machine = Machine::new(&module, Settings { is_strict: true, ..Settings::default() });
    let results = machine.call(module.function_named("f").unwrap(), &arguments).unwrap();
    results.into_iter().flatten().map(|bits| bits as u64).collect()
}

#[track_caller]
fn call(text: &str, arguments: &[u64]) -> Vec<u64> {
    call_with(text, &Options::default(), arguments)
}

/// The bits of an `int`.
fn int(number: i32) -> u64 {
    number.cast_unsigned().into()
}

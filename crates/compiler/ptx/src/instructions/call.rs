//! `call`.

use heddle_ir::{Access, Cast, Op, Value, Values};

use super::host;
use crate::error::Result;
use crate::function::{Binding, Register, by_value, returns};
use crate::link::Symbol;
use crate::step::{Fit, Step};
use crate::syntax::{Labelled, Operand, Signature, Variable};
use crate::types::StateSpace;

enum Callee<'t> {
    Defined(heddle_ir::FunctionId),
    Pointer(Value),
    Outside(&'t str),
}

pub fn call(s: &mut Step) -> Result<()> {
    s.flag("uni");
    let mut next = 0;
    let outputs = list(s, &mut next)?;
    let name = s.name(next)?;
    next += 1;
    let inputs = list(s, &mut next)?;
    let (callee, signature) = match s.binding(name)? {
        Binding::Symbol(Symbol::Function(id, function)) if !function.is_kernel => {
            (Callee::Defined(id), &function.signature)
        }
        Binding::Symbol(Symbol::Outside(function)) => (Callee::Outside(name), &function.signature),
        _ => {
            let ((address, _), targets) = (s.base(name)?, s.name(next)?);
            (Callee::Pointer(s.pointer_to(address, None)), signature_of(s, targets)?)
        }
    };

    let Signature { parameters, results } = signature;
    let lacks_rest = parameters.len() == inputs.len() + 1 && parameters[inputs.len()].size == 0;
    if (parameters.len() != inputs.len() && !lacks_rest) || results.len() != outputs.len() {
        return Err(s.invalid(format_args!("'{name}' has other parameters or results")));
    }
    let passed = inputs.iter().zip(parameters).map(|(input, formal)| pass(s, input, formal));
    let mut args = passed.collect::<Result<Values>>()?;
    if lacks_rest {
        args.push(crate::function::allocate(s.b.function, 0, 1));
    }
    let (by_number, by_pointer): (Vec<_>, Vec<_>) =
        outputs.iter().zip(results).partition(|(_, formal)| by_value(formal).is_some());
    for (output, formal) in by_pointer {
        args.push(pass(s, output, formal)?);
    }

    let values = match callee {
        Callee::Outside(name) => host::call(s, name, &args, &returns(signature))?,
        Callee::Defined(id) => {
            s.frame.uses.callees.insert(id);
            call_function(s, Op::Call(id), None, &args, signature)?
        }
        Callee::Pointer(pointer) => {
            s.frame.uses.calls_pointers = true;
            call_function(s, Op::CallIndirect, Some(pointer), &args, signature)?
        }
    };
    for ((output, formal), value) in by_number.into_iter().zip(values) {
        match parameter_variable(s, output, formal)? {
            Some((pointer, access)) => s.b.store(pointer, value, access),
            None => s.assign(output, value, Some(formal.ty))?,
        }
    }
    Ok(())
}

/// The operands in parentheses at `next`, if there are any.
fn list<'t>(s: &mut Step<'_, 't>, next: &mut usize) -> Result<&'t [Operand<'t>]> {
    let Some(Operand::List(operands)) = s.peek(*next) else { return Ok(&[]) };
    s.operand(*next)?;
    *next += 1;
    Ok(operands)
}

/// From a prototype, or from the first function of a list or a table.
fn signature_of<'t>(s: &Step<'_, 't>, targets: &'t str) -> Result<&'t Signature<'t>> {
    let first = match s.binding(targets)? {
        Binding::Directive(Labelled::Prototype(signature)) => return Ok(signature),
        Binding::Directive(Labelled::CallTargets(functions)) => functions.first().copied(),
        Binding::Symbol(Symbol::Global(_, table)) => table.initial.addresses.first().map(|it| it.1),
        _ => None,
    };
    match first.and_then(|name| s.look_up(name)) {
        Some(Binding::Symbol(Symbol::Function(_, function))) => Ok(&function.signature),
        _ => Err(s.invalid(format_args!("'{targets}' is no prototype and lists no function"))),
    }
}

fn pass<'t>(s: &mut Step<'_, 't>, operand: &Operand<'t>, formal: &Variable) -> Result<Value> {
    match (parameter_variable(s, operand, formal)?, by_value(formal)) {
        (Some((pointer, access)), Some(ty)) => Ok(s.b.load(ty, pointer, access)),
        (Some((pointer, _)), None) => Ok(pointer),
        (None, Some(ty)) => {
            let value = s.value_of(operand, formal.ty, Fit::Wider)?;
            Ok(s.b.cast(Cast::Bits, value, ty))
        }
        (None, None) => Err(s.invalid(format_args!("'{}' needs a .param variable", formal.name))),
    }
}

fn parameter_variable<'t>(
    s: &mut Step<'_, 't>,
    operand: &Operand<'t>,
    formal: &Variable,
) -> Result<Option<(Value, Access)>> {
    let Operand::Name(name) = operand else { return Ok(None) };
    let Some(Binding::Private(_, actual) | Binding::Argument(_, actual)) = s.look_up(name.text)
    else {
        return Ok(None);
    };
    if actual.space != StateSpace::Param || actual.size < formal.size {
        return Err(s.invalid(format_args!("'{}' does not suit '{}'", actual.name, formal.name)));
    }
    let (address, _) = s.base(name.text)?;
    Ok(Some((s.pointer_to(address, Some(actual.space)), Access::aligned(actual.align))))
}

fn call_function(
    s: &mut Step,
    op: Op,
    pointer: Option<Value>,
    own: &[Value],
    signature: &Signature,
) -> Result<Values> {
    s.frame.uses.loops = true;
    let context = [s.frame.dynamic_bytes, s.frame.shared, s.get(Register::DYNAMIC_START)];
    let args = [pointer.as_slice(), &context, own].concat();
    let mut values = s.b.results(op, &args, &returns(signature));
    let has_ended = values.pop().expect("each function says whether its thread has ended");
    s.only_if(has_ended, super::control::exit)?;
    Ok(values)
}

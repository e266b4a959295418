//! How parameters and results travel.
//!
//! A device function takes the [`CONTEXT`], its parameters, and then pointers for those results that
//! are not numbers. It gives the other results, and then whether the thread has ended. Numbers
//! travel as integers, so that a function's type depends on their sizes alone.

use heddle_abi::WARP_SIZE;
use heddle_ir::{self as ir, Space, Type};

use crate::error::{Error, Result};
use crate::syntax::{Function, Signature, Variable};

/// The size of dynamic shared memory, the block's shared memory, and where its dynamic part starts.
/// A kernel gets the first two from the host.
pub const CONTEXT: [Type; 3] = [Type::I32, Type::ptr(Space::Local), Type::I32];
const POINTER: Type = Type::ptr(Space::Private);
/// As on a GPU.
const MAX_KERNEL_PARAMETER_BYTES: u64 = 32764;

/// The integer as which a variable travels, unless a pointer to it does.
pub fn by_value(variable: &Variable) -> Option<Type> {
    let is_number = !variable.is_array && variable.lanes == 1;
    is_number.then(|| Type::int(variable.ty.bits()))
}

/// Whether a kernel's parameter stands where a plain number would.
pub fn is_plain_argument(variable: &Variable) -> bool {
    by_value(variable)
        .is_some_and(|ty| (8..=64).contains(&ty.bits()) && ty.bytes() == variable.align)
}

pub fn returns(signature: &Signature) -> Vec<Type> {
    signature.results.iter().filter_map(by_value).chain([Type::BOOL]).collect()
}

pub fn declaration(name: String, function: &Function) -> ir::Function {
    let Signature { parameters, results } = &function.signature;
    if function.is_kernel {
        let own =
            parameters.iter().map(|it| if is_plain_argument(it) { it.ty.ir() } else { POINTER });
        let params: Vec<_> = own.chain(CONTEXT[..2].iter().copied()).collect();
        return ir::Function::new(name, &params, &[]);
    }
    let own = parameters.iter().map(|parameter| by_value(parameter).unwrap_or(POINTER));
    let outputs = results.iter().filter(|result| by_value(result).is_none()).map(|_| POINTER);
    let params: Vec<_> = CONTEXT.into_iter().chain(own).chain(outputs).collect();
    ir::Function::new(name, &params, &returns(&function.signature))
}

pub fn describe_kernel(id: ir::FunctionId, kernel: &Function) -> Result<ir::Kernel> {
    let named = |name: &str| ir::Parameter { name: name.to_owned(), ..ir::Parameter::default() };
    let (mut parameters, mut end) = (Vec::new(), 0u64);
    for variable @ &Variable { size, align, .. } in &kernel.signature.parameters {
        end = end.next_multiple_of(align.into()) + size;
        if end > MAX_KERNEL_PARAMETER_BYTES {
            let message = format_args!("the parameters pass {MAX_KERNEL_PARAMETER_BYTES} bytes");
            return Err(Error::invalid(variable.line, message));
        }
        let kind = match is_plain_argument(variable) {
            true => ir::ParameterKind::Plain,
            false => ir::ParameterKind::Aggregate { size: size as u32, align },
        };
        parameters.push(ir::Parameter { kind, ..named(variable.name) });
    }
    parameters.extend(["dynamic_shared_bytes", "shared"].map(named));
    let attributes = ir::KernelAttributes {
        required_local_size: kernel.required_threads,
        max_group_items: kernel.max_threads.map(|it| it.into_iter().fold(1, u32::saturating_mul)),
        required_sub_group_size: Some(WARP_SIZE),
        crosses_objects: true,
        ..ir::KernelAttributes::default()
    };
    Ok(ir::Kernel { function: id, parameters, attributes })
}

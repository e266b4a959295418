//! Gathers the functions that are needed. Programs can hold hundreds of kernels and the library
//! thousands of functions, so no other function is even read.

use llvm_sys::LLVMLinkage::*;

use crate::edit::Value;
use crate::program::Library;
use crate::{Context, Error, Module};

pub fn kernel<'c>(
    context: &'c Context,
    portable: &[u8],
    name: &str,
) -> Result<(Module<'c>, Value), Error> {
    let module = module_wanting(context, name);
    module.link_needed(portable)?;
    let kernel = module.function(name).filter(|found| !found.is_declaration() && found.is_kernel());
    Ok((module, kernel.ok_or_else(|| Error(format!("the program has no kernel '{name}'")))?))
}

pub fn routine<'c>(
    context: &'c Context,
    name: &str,
    library: Library,
) -> Result<(Module<'c>, Value), Error> {
    let module = module_wanting(context, name);
    link_builtins(&module, library)?;
    let routine = module.function(name).filter(|found| !found.is_declaration());
    let routine = routine.ok_or_else(|| Error(format!("the library has no routine '{name}'")))?;
    routine.set_linkage(LLVMExternalLinkage);
    Ok((module, routine))
}

fn module_wanting<'c>(context: &'c Context, name: &str) -> Module<'c> {
    let module = Module::new(context);
    module.declare(name, module.void().function(&[]));
    module
}

/// Gives the program's functions names that no builtin or support routine can have, so that a
/// program's own `memcpy` or `fma` serves only the program. Returns the kernel's new name.
pub fn hide_names(module: &Module, kernel: Value) -> String {
    let variables = module.variables().into_iter().filter(|variable| !variable.is_declaration());
    for symbol in module.definitions().chain(variables) {
        symbol.set_name(&format!("{}.program", symbol.name()));
    }
    kernel.name()
}

pub fn link_builtins(module: &Module, library: Library) -> Result<(), Error> {
    let next_wanted = || {
        let declarations = module.functions().into_iter().filter(|found| found.is_declaration());
        declarations.map(Value::name).find_map(|name| Some((library(&name)?, name)))
    };
    while let Some((bitcode, name)) = next_wanted() {
        module.link_needed(bitcode)?;
        if module.function(&name).is_none_or(Value::is_declaration) {
            return Err(Error(format!("the library lists '{name}' but does not define it")));
        }
    }
    Ok(())
}

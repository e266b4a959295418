//! Gathers the functions that are needed. Programs can hold hundreds of kernels and the library
//! thousands of functions, so no other function is even read.

use crate::handle::{Linkage, Unit, Value};
use crate::program::Library;
use crate::{Context, Error, Module};

pub fn kernel<'c>(context: &'c Context, portable: &[u8], name: &str) -> Result<Module<'c>, Error> {
    let mut module = module_wanting(context, name);
    module.link_needed(portable)?;
    let kernel = definition(&module, name).filter(|function| function.is_kernel());
    let kernel = kernel.ok_or_else(|| Error(format!("the program has no kernel '{name}'")))?;
    kernel.set_linkage(Linkage::LLVMExternalLinkage);
    Ok(module)
}

pub fn routine<'c>(
    context: &'c Context,
    name: &str,
    library: Library,
) -> Result<Module<'c>, Error> {
    let mut module = module_wanting(context, name);
    link_builtins(&mut module, &[&library])?;
    let routine = definition(&module, name);
    let routine = routine.ok_or_else(|| Error(format!("the library has no routine '{name}'")))?;
    routine.set_linkage(Linkage::LLVMExternalLinkage);
    Ok(module)
}

/// A [`Library`], or a part of one.
pub type Shelf<'a> = &'a dyn Fn(&str) -> Option<&'static [u8]>;

/// A function comes from the first of `libraries` that has it.
pub fn link_builtins(module: &mut Module, libraries: &[Shelf]) -> Result<(), Error> {
    let next_wanted = |module: &Module| {
        libraries.iter().find_map(|library| {
            let mut names = Unit::of(module).declared_functions().map(Value::name);
            names.find_map(|name| Some((library(&name)?, name.into_owned())))
        })
    };
    while let Some((bitcode, name)) = next_wanted(module) {
        module.link_needed(bitcode)?;
        if definition(module, &name).is_none() {
            return Err(Error(format!("the library lists '{name}' but does not define it")));
        }
    }
    Ok(())
}

fn module_wanting<'c>(context: &'c Context, name: &str) -> Module<'c> {
    let module = Module::new(context);
    let unit = Unit::of(&module);
    unit.add_function(name, unit.void().function(&[]));
    module
}

fn definition<'m>(module: &'m Module, name: &str) -> Option<Value<'m>> {
    Unit::of(module).function(name).filter(|function| !function.is_declaration())
}

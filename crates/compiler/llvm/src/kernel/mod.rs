//! From portable code to the optimized code of one work-item of one kernel, a step a file.

mod aliasing;
mod division;
mod extract;
mod images;
mod inline;
mod printf;
mod queries;
mod wrap;

use heddle_abi::{Kernel, Target, Variant};

use crate::program::{FLUSH_DENORMALS, Library, References, describe_kernel};
use crate::{Context, Error, Module, machine, passes};

/// A module that is ready for [`import`](crate::import), and holds only what one kernel needs.
pub struct Prepared<'c> {
    /// The kernel is the function that the description names.
    pub module: Module<'c>,
    pub description: Kernel,
    pub flush_denormals: bool,
}

/// One kernel of a program, and what may be assumed about where it runs.
#[derive(Clone, Copy)]
pub struct Specialization<'a> {
    pub portable: &'a [u8],
    pub kernel: &'a str,
    pub variant: &'a Variant,
    pub target: Target,
    /// Whether instructions keep their source lines, which makes inlining much slower.
    pub source_lines: bool,
}

pub fn prepare_kernel<'c>(
    context: &'c Context,
    Specialization { portable, kernel, variant, target, source_lines }: Specialization,
    library: Library,
) -> Result<Prepared<'c>, Error> {
    let (module, function) = extract::kernel(context, portable, kernel)?;
    let description = describe_kernel(&module, function, &mut References::default())?;
    let flush_denormals = function.has_attribute(FLUSH_DENORMALS);

    if !source_lines {
        module.strip_source_lines();
    }
    inline::ignore_hints(&module);
    division::guard_divisors(&module);
    printf::lower_calls(&module);
    inline::inline_into(&module, function)?;
    inline::merge_builtin_calls(&module)?;

    let inner = extract::hide_names(&module, function);
    extract::link_builtins(&module, library)?;
    queries::answer_has_fma(&module, machine::has_fma(target));
    images::replace_opaque_types(&module);

    let entry = wrap::wrap_kernel(&module, &inner, &description);
    inline::inline_into(&module, entry)?;
    queries::bind_to_variant(&module, variant);
    images::bind_to_variant(&module, entry, variant);
    aliasing::while_promised(&module, entry, &description, variant, || {
        passes::optimize_work_item(&module)
    })?;
    Ok(Prepared { module, description, flush_denormals })
}

/// A module, ready for import, with a routine of the library that generated code calls by name.
pub fn prepare_routine<'c>(
    context: &'c Context,
    name: &str,
    target: Target,
    library: Library,
) -> Result<Module<'c>, Error> {
    let (module, routine) = extract::routine(context, name, library)?;
    queries::answer_has_fma(&module, machine::has_fma(target));
    inline::inline_into(&module, routine)?;
    passes::optimize_work_item(&module)?;
    Ok(module)
}

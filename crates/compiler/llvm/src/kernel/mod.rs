//! From portable code to the optimized code of one work-item of one kernel, a step a file.

mod aliasing;
mod arithmetic;
mod components;
mod extract;
mod gpu;
mod group_slots;
mod images;
mod inline;
mod launch;
mod printf;
mod queries;
mod spaces;
mod sub_groups;
mod wrap;

use heddle_abi::{Kernel, Lowering, Target, Variant};

pub use self::gpu::{GpuSpecialization, generate_ptx};
use crate::handle::{Unit, Value};
use crate::passes::Freedom;
use crate::program::{CROSSES_OBJECTS, FLUSH_DENORMALS, Library, References, describe_kernel};
use crate::{Context, Error, Module, machine, passes};

/// A module that is ready for [`import`](crate::import), and holds only what one kernel needs.
pub struct Prepared<'c> {
    /// The kernel is the function that the description names.
    pub module: Module<'c>,
    pub description: Kernel,
    pub flush_denormals: bool,
    /// Whether all objects that the kernel can reach are small.
    pub small_objects: bool,
    /// Whether an offset from one buffer may lead into another.
    pub crosses_objects: bool,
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

/// The kernel's own function, once its name has gone to the wrapper.
const BODY: &str = "heddle.body";

/// What the program itself has of one kernel, whose function is now called [`BODY`].
struct OwnCode<'c> {
    module: Module<'c>,
    description: Kernel,
    flush_denormals: bool,
    crosses_objects: bool,
}

impl<'c> OwnCode<'c> {
    fn extract(
        context: &'c Context,
        portable: &[u8],
        kernel: &str,
        source_lines: bool,
    ) -> Result<Self, Error> {
        let mut module = extract::kernel(context, portable, kernel)?;
        let body = function(&module, kernel);
        let description = describe_kernel(Unit::of(&module), body, &mut References::default())?;
        let flush_denormals = body.mark(FLUSH_DENORMALS).is_some();
        let crosses_objects = body.mark(CROSSES_OBJECTS).is_some();
        body.rename(BODY);
        if !source_lines {
            module.strip_source_lines();
        }
        Ok(Self { module, description, flush_denormals, crosses_objects })
    }
}

fn inline_own_code(module: &mut Module, freedom: Freedom) -> Result<(), Error> {
    inline::ignore_hints(module);
    aliasing::drop_restrict(module);
    arithmetic::replace_undefined_literals(module);
    arithmetic::guard_divisors(module);
    arithmetic::freeze_conversions(module);
    components::narrow_stores(module);
    printf::lower_calls(module);
    inline::inline_into(module, BODY, freedom)?;
    if freedom == Freedom::Any { inline::merge_builtin_calls(module) } else { Ok(()) }
}

pub fn prepare_kernel<'c>(
    context: &'c Context,
    Specialization { portable, kernel, variant, target, source_lines }: Specialization,
    library: Library,
) -> Result<Prepared<'c>, Error> {
    let OwnCode { mut module, description, flush_denormals, crosses_objects } =
        OwnCode::extract(context, portable, kernel, source_lines)?;
    let is_checked = variant.lowering == Lowering::Checked;
    let freedom = if is_checked { Freedom::KeepAccesses } else { Freedom::Any };
    inline_own_code(&mut module, freedom)?;

    // The library's code.
    extract::link_builtins(&mut module, &[&library])?;
    aliasing::drop_restrict(&module);
    arithmetic::freeze_conversions(&module);
    queries::answer_about_instructions(&mut module, Some(target));
    images::replace_opaque_types(&mut module);
    group_slots::supply(&module, &description);
    wrap::wrap_kernel(&module, BODY, &description);
    inline::inline_into(&mut module, kernel, freedom)?;
    let follows_pointers = crosses_objects || aliasing::follows_pointers(&module, &description);
    spaces::resolve(&mut module)?;

    // What is known of the launch.
    arithmetic::settle_contractions(&mut module, machine::has_fma(target));
    launch::call_services(&mut module);
    launch::answer_as_enqueued(&mut module, &description, variant);
    sub_groups::drop_lone_barriers(&mut module, kernel);
    sub_groups::bind(&mut module, description.sub_group_size(), variant);
    queries::bind_to_variant(&module, variant, description.sub_group_size());
    images::bind_to_variant(&module, kernel, variant);
    if is_checked {
        passes::fold_constants(&mut module)?;
    } else {
        aliasing::promise(&module, &description, variant.disjoint_buffers && !follows_pointers);
        passes::optimize_work_item(&mut module)?;
    }
    aliasing::remove_scaffolding(&mut module);
    arithmetic::reveal_divisors(&mut module);

    let small_objects = variant.small_buffers && (variant.small_reach || !follows_pointers);
    Ok(Prepared { module, description, flush_denormals, small_objects, crosses_objects })
}

/// A module, ready for import, with a routine of the library that generated code calls by name.
pub fn prepare_routine<'c>(
    context: &'c Context,
    name: &str,
    target: Target,
    library: Library,
) -> Result<Module<'c>, Error> {
    let mut module = extract::routine(context, name, library)?;
    queries::answer_about_instructions(&mut module, Some(target));
    inline::inline_into(&mut module, name, Freedom::Any)?;
    passes::optimize_work_item(&mut module)?;
    Ok(module)
}

fn function<'m>(module: &'m Module, name: &str) -> Value<'m> {
    Unit::of(module).function(name).expect("an earlier step has defined the function")
}

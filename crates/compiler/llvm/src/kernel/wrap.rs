//! Gives a kernel the parameters that the vectorizer expects: one for each argument, with a struct
//! or an image as a pointer into the argument block.

use heddle_abi::{ArgumentKind, ImageDescriptor, Kernel};

use crate::Module;
use crate::handle::{Builder, Unit, Value, space};
use crate::program::struct_align;

/// Defines the function that `description` names, which calls the function named `body`.
pub fn wrap_kernel(module: &Module, body: &str, description: &Kernel) {
    let (unit, body) = (Unit::of(module), super::function(module, body));
    let outer_type = |(index, ty)| match body.param_by_value(index) {
        Some(_) => unit.pointer_into(space::CONSTANT),
        None => ty,
    };
    let types: Vec<_> = (0..).zip(body.params().map(Value::ty)).map(outer_type).collect();
    if let Some(namesake) = unit.function(&description.name) {
        namesake.rename(&format!("{}.library", description.name));
    }
    let entry = unit.add_function(&description.name, unit.void().function(&types));
    unit.add_attribute(entry, None, "convergent", 0);
    unit.add_attribute(entry, None, "nounwind", 0);
    unit.add_mark(entry, "no-builtins", "");

    let builder = Builder::new(unit, entry);
    builder.enter(builder.add_block());
    let mut values: Vec<_> = entry.params().collect();
    for ((index, value), argument) in (0..).zip(&mut values).zip(&description.arguments) {
        value.rename(&argument.name);
        // Nothing writes to the argument block, so loads from it may move anywhere.
        let point_into_block = |align: u32| {
            let size = (argument.size > 0).then_some(("dereferenceable", argument.size));
            let promises = [("noalias", 0), ("readonly", 0), ("align", align)];
            for (name, number) in promises.into_iter().chain(size) {
                unit.add_attribute(entry, Some(index), name, number.into());
            }
        };
        if let Some(ty) = body.param_by_value(index) {
            let align = struct_align(body, index);
            point_into_block(align);
            // The kernel may change its own copy. If it does not, LLVM drops the copy.
            let (copy, size) =
                (builder.variable(ty, align), unit.int(64).int(argument.size.into()));
            let overloads = [copy.ty(), value.ty(), size.ty()];
            builder.intrinsic("memcpy", &overloads, &[copy, *value, size, unit.int(1).zero()]);
            *value = copy;
            body.remove_attribute(Some(index), "byval");
        } else if let ArgumentKind::Image(..) = argument.kind {
            point_into_block(align_of::<ImageDescriptor>() as u32);
        }
    }
    builder.call_function(body, &values).call_as_function();
    builder.ret(&[]);
}

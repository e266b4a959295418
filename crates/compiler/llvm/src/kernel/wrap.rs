//! Gives a kernel the parameters that the vectorizer expects: one for each argument, with a struct
//! or an image as a pointer into the argument block.

use heddle_abi::{ArgumentKind, Kernel};

use crate::Module;
use crate::edit::{Builder, Position, Space, Value};
use crate::program::STRUCT_ALIGN;

/// Defines the function that `description` names, which calls the function named `inner`.
pub fn wrap_kernel(module: &Module, inner: &str, description: &Kernel) -> Value {
    let inner = module.function(inner).expect("the kernel is still in its module");
    inner.make_callable();
    let outer_type = |(index, parameter): (usize, Value)| match inner.copied_parameter(index) {
        Some(_) => module.pointer(Space::Constant),
        None => parameter.ty(),
    };
    let types: Vec<_> = inner.parameters().into_iter().enumerate().map(outer_type).collect();
    if let Some(namesake) = module.function(&description.name) {
        namesake.set_name(&format!("{}.library", description.name));
    }
    let entry = module.declare(&description.name, module.void().function(&types));
    for attribute in ["convergent", "nounwind", "no-builtins"] {
        entry.add_attribute(Position::Whole, attribute);
    }

    let builder = Builder::at_start_of(entry);
    let mut values = entry.parameters();
    for (index, (value, argument)) in values.iter_mut().zip(&description.arguments).enumerate() {
        value.set_name(&argument.name);
        if let Some((ty, align)) = inner.copied_parameter(index) {
            let align = align.max(STRUCT_ALIGN);
            point_into_block(entry, index, argument.size, align);
            // The kernel may change its own copy. If it does not, LLVM drops the copy.
            let copy = builder.alloca(ty, align);
            builder.copy(copy, *value, module.int(64).constant(argument.size.into()), align);
            *value = copy;
            inner.remove_attribute(Position::Parameter(index), "byval");
        } else if let ArgumentKind::Image(..) = argument.kind {
            point_into_block(entry, index, argument.size, 8);
        }
    }
    builder.call(inner, &values);
    entry
}

/// Nothing writes to the argument block, so loads from it may move anywhere.
fn point_into_block(entry: Value, index: usize, size: u32, align: u32) {
    let position = Position::Parameter(index);
    entry.add_attribute(position, "noalias");
    entry.add_attribute(position, "readonly");
    entry.add_number_attribute(position, "align", align.into());
    if size > 0 {
        entry.add_number_attribute(position, "dereferenceable", size.into());
    }
}

//! Turns images and samplers into plain values, and their known properties into constants.

use std::mem::offset_of;

use heddle_abi::{ImageDescriptor, Variant};
use llvm_sys::prelude::LLVMModuleRef;

use crate::Module;
use crate::handle::{Opcode::*, TypeKind, Unit, Value};

/// Afterwards an image is the address of its descriptor, and a sampler is its bits.
pub fn replace_opaque_types(module: &mut Module) {
    unsafe extern "C" {
        fn heddle_replace_opaque_types(module: LLVMModuleRef);
    }
    // SAFETY: the module is live, and no handle to the functions that the shim replaces exists.
    unsafe { heddle_replace_opaque_types(module.raw()) };

    let names = Unit::of(module).declared_functions().map(|function| function.name().into_owned());
    for name in names.filter(|name| only_changes_type(name)).collect::<Vec<_>>() {
        module.replace_calls(&name, |_, call| Some(call.operand(0)));
    }
}

fn only_changes_type(function: &str) -> bool {
    function.starts_with("__heddle_image_")
        || matches!(function, "__heddle_sampler" | "__translate_sampler_initializer")
}

/// Replaces sampler and integer arguments, and loads of an image argument's format, by what they must be.
pub fn bind_to_variant(module: &Module, kernel: &str, variant: &Variant) {
    let unit = Unit::of(module);
    let params: Vec<_> = super::function(module, kernel).params().collect();
    for &(index, known) in &variant.constants {
        let Some(&param) = params.get(index as usize) else { continue };
        if param.ty().kind() == TypeKind::LLVMIntegerTypeKind {
            param.bind(param.ty().int(known.into()));
            continue;
        }
        let known = unit.int(32).int(known.into());
        let addresses = param.users().into_iter().filter(|&user| addresses_format(unit, user));
        for load in addresses.flat_map(Value::users) {
            if load.opcode() == Some(LLVMLoad) && load.ty() == known.ty() {
                load.replace_uses(known);
            }
        }
    }
}

/// The library is optimized, so it addresses each field by its offset in bytes.
fn addresses_format<'m>(unit: Unit<'m>, address: Value<'m>) -> bool {
    address.opcode() == Some(LLVMGetElementPtr)
        && address.indexed_type() == unit.int(8)
        && address.operand(1).as_signed() == Some(offset_of!(ImageDescriptor, format) as i64)
}

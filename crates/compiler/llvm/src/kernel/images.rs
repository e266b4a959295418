//! Turns images and samplers into plain values, and their known properties into constants.

use std::mem::offset_of;

use heddle_abi::{ImageDescriptor, Variant};
use llvm_sys::LLVMOpcode::*;
use llvm_sys::prelude::LLVMModuleRef;

use crate::Module;
use crate::edit::Value;

/// Afterwards an image is the address of its descriptor, and a sampler is its bits.
pub fn replace_opaque_types(module: &Module) {
    unsafe extern "C" {
        fn heddle_replace_opaque_types(module: LLVMModuleRef);
    }
    // SAFETY: the module is live. The shim replaces functions, and no handle to one is kept.
    unsafe { heddle_replace_opaque_types(module.raw()) };

    for function in module.functions().into_iter().filter(|function| function.is_declaration()) {
        let name = function.name();
        let only_changed_type = name.starts_with("__heddle_image_")
            || name == "__heddle_sampler"
            || name == "__translate_sampler_initializer";
        if only_changed_type {
            function.calls().into_iter().for_each(|call| call.replace_with(call.operand(0)));
        }
    }
}

/// Replaces sampler arguments, and loads of an image argument's format, by what they must be.
pub fn bind_to_variant(module: &Module, entry: Value, variant: &Variant) {
    let parameters = entry.parameters();
    for &(index, known) in &variant.constants {
        let Some(&parameter) = parameters.get(index as usize) else { continue };
        let known = module.int(32).constant(known.into());
        if parameter.ty() == known.ty() {
            parameter.replace_uses(known);
            continue;
        }
        let addresses = parameter.users().into_iter().filter(|&user| is_format(module, user));
        for load in addresses.flat_map(Value::users) {
            if load.opcode() == Some(LLVMLoad) && load.ty() == known.ty() {
                load.replace_with(known);
            }
        }
    }
}

/// The library is optimized, so it addresses each field by its offset in bytes.
fn is_format(module: &Module, address: Value) -> bool {
    address.opcode() == Some(LLVMGetElementPtr)
        && address.indexed_type() == module.int(8)
        && address.operand(1).as_integer() == Some(offset_of!(ImageDescriptor, format) as u64)
}

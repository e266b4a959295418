//! From portable code to the PTX of one kernel, a step a file.
//!
//! The library's own part for GPUs supplies ids, barriers, sub-groups and `printf`, in terms of
//! NVVM's intrinsics.

mod arithmetic;
mod entry;
mod variables;

use heddle_abi::{Kernel, MAX_GPU_GROUP_ITEMS, Ptx, Variant, WARP_SIZE};
use llvm_sys::prelude::LLVMModuleRef;

use super::{BODY, OwnCode, aliasing, extract, group_slots, images, inline, queries, wrap};
use crate::handle::Unit;
use crate::passes::Freedom;
use crate::program::Library;
use crate::{Context, Error, Machine, Module, passes};

/// One kernel of a program, and what may be assumed about the GPU and the launch.
#[derive(Clone, Copy)]
pub struct GpuSpecialization<'a> {
    pub portable: &'a [u8],
    pub kernel: &'a str,
    pub variant: &'a Variant,
    pub capability: u32,
}

/// `for_gpu` has the functions that replace or add to those of `common`.
pub fn generate_ptx(
    GpuSpecialization { portable, kernel, variant, capability }: GpuSpecialization,
    [for_gpu, common]: [Library; 2],
) -> Result<Ptx, Error> {
    let context = &Context::new();
    let OwnCode { mut module, mut description, flush_denormals, .. } =
        OwnCode::extract(context, portable, kernel, false)?;
    let sub_group_size = *description.required_sub_group_size.get_or_insert(WARP_SIZE);
    if sub_group_size > WARP_SIZE {
        return Err(Error(format!(
            "the kernel '{kernel}' requires sub-groups of {sub_group_size}, and a warp has {WARP_SIZE}"
        )));
    }
    arithmetic::relax_roots(&module);
    super::inline_own_code(&mut module, Freedom::Any)?;

    // The machine's own operations stay calls for now, which the passes for a work-item know.
    let replacement = |name: &str| for_gpu(name).filter(|_| !name.starts_with("__heddle_"));
    extract::link_builtins(&mut module, &[&replacement, &common])?;
    aliasing::drop_restrict(&module);
    super::arithmetic::freeze_conversions(&module);
    images::replace_opaque_types(&mut module);
    group_slots::supply(&module, &description);
    wrap::wrap_kernel(&module, BODY, &description);
    answer_questions(&mut module, &description, variant);
    inline::inline_into(&mut module, kernel, Freedom::Any)?;
    let are_apart = variant.disjoint_buffers && !aliasing::follows_pointers(&module, &description);
    queries::bind_to_variant(&module, variant, sub_group_size);
    images::bind_to_variant(&module, kernel, variant);
    aliasing::promise(&module, &description, are_apart);
    passes::optimize_work_item(&mut module)?;

    variables::move_into_block(&module);
    let dynamic_bytes = variables::move_large_locals(&module);
    let entry = entry::define(&module, &description, variant, dynamic_bytes);
    extract::link_builtins(&mut module, &[&for_gpu, &common])?;
    answer_questions(&mut module, &description, variant);
    inline::inline_into(&mut module, &entry, Freedom::Any)?;
    aliasing::remove_scaffolding(&mut module);
    super::arithmetic::reveal_divisors(&mut module);
    entry::supply_launch(&mut module, &entry);

    let machine = Machine::for_gpu(capability)?;
    let mut native = copy_for_gpu(&module, machine.new_module(context))?;
    declare_kernel(&mut native, &entry, variant, flush_denormals);
    machine.run_passes(&mut native, "default<O3>")?;
    arithmetic::relax_divisions(&native);
    entry::mark_read_only_buffers(&native, &entry, &description, are_apart);
    Ok(Ptx { text: machine.assembly(&native)?, entry, dynamic_bytes })
}

/// The library's questions whose answers are constants.
fn answer_questions(module: &mut Module, description: &Kernel, variant: &Variant) {
    queries::answer_about_instructions(module, None);
    for (question, answer) in [
        ("__heddle_has_narrow_ids", variant.narrow_ids.into()),
        ("__heddle_starts_at_zero", variant.zero_offset.into()),
        ("__heddle_sub_group_capacity", description.sub_group_size().into()),
    ] {
        module.replace_calls(question, |_, call| Some(call.ty().int(answer)));
    }
    if !description.allows_partial_groups {
        super::launch::answer_as_enqueued(module, description, variant);
    }
}

fn copy_for_gpu<'c>(module: &Module<'c>, copy: Module<'c>) -> Result<Module<'c>, Error> {
    unsafe extern "C" {
        fn heddle_copy_for_gpu(from: LLVMModuleRef, into: LLVMModuleRef);
    }
    // SAFETY: both are live, and of one context.
    unsafe { heddle_copy_for_gpu(module.raw(), copy.raw()) };
    if cfg!(debug_assertions) {
        copy.verify()?;
    }
    Ok(copy)
}

/// Told the size of a group, NVIDIA's compiler uses no more registers than one can have.
fn declare_kernel(module: &mut Module, entry: &str, variant: &Variant, flush_denormals: bool) {
    for (axis, size) in "xyz".chars().zip(variant.local_size.into_iter().flatten()) {
        let name = format!("llvm.nvvm.read.ptx.sreg.ntid.{axis}");
        module.replace_calls(&name, |_, call| Some(call.ty().int(size.into())));
    }
    let (unit, kernel) = (Unit::of(module), super::function(module, entry));
    kernel.make_gpu_kernel();
    match variant.local_size {
        Some([x, y, z]) => unit.add_mark(kernel, "nvvm.reqntid", &format!("{x},{y},{z}")),
        None => unit.add_mark(kernel, "nvvm.maxntid", &MAX_GPU_GROUP_ITEMS.to_string()),
    }
    for function in unit.defined_functions().filter(|_| flush_denormals) {
        unit.add_mark(function, "denormal-fp-math-f32", "preserve-sign,preserve-sign");
    }
}

//! Turns Heddle's IR into LLVM IR: the vectorizer's for x86-64, and a front end's for `spir64`.
//!
//! Vectors keep their width, however many registers that takes; LLVM splits them. Where the IR
//! promises more than LLVM does (division that cannot trap, undefined values that are not poison,
//! results that do not depend on the width), the emitted code makes up the difference.

mod addresses;
mod arithmetic;
mod blends;
mod broadcasts;
mod conversion;
mod division;
mod function;
mod lanes;
mod mask_webs;
mod masked;
mod masks;
mod memory;
mod portable;
mod symbols;
mod tables;
mod vector;
mod work_item;
mod zeros;

use heddle_abi::{MEMORY_ALIGN, Target};
use heddle_ir::{self as ir, FunctionId, Scalar, Space};

use crate::Module;
use crate::handle::{Builder, Type, Unit, Value, space};
use function::Emitter;

pub use portable::emit_portable;
use symbols::Symbols;

/// An operation that has no machine code: an earlier pass should have replaced it.
#[derive(Debug, thiserror::Error)]
#[error("no code can be generated for {construct} in `{function}`")]
pub struct EmitError {
    function: String,
    construct: String,
}

/// Fills `into` with `entry` and all that it reaches. Only `entry` and declarations keep their names.
///
/// An `entry` that takes five pointers is a [`heddle_abi::Entry`], and relies on what that promises.
/// Any other is a support routine. [`optimize_scalar_loops`](crate::optimize_scalar_loops) inlines
/// the function `inlined`, and nothing inlines any other.
pub fn emit(
    module: &ir::Module,
    entry: FunctionId,
    inlined: Option<FunctionId>,
    target: Target,
    into: &Module,
) -> Result<(), EmitError> {
    let unit = Unit::of(into);
    let mut symbols = Symbols::native(unit, module, entry, target);
    describe_entry(unit, symbols.function(entry));
    if let Some(function) = inlined.map(|id| symbols.function(id)) {
        function.remove_attribute(None, "noinline");
        unit.add_attribute(function, None, "alwaysinline", 0);
    }
    while let Some((source, function)) = symbols.next_function() {
        Emitter::run(&mut symbols, source, function)?;
    }
    Ok(())
}

/// Rewrites vector code into the form that LLVM generates the best code for. Run no pass after it.
pub fn prepare_vectors(module: &Module, target: Target) {
    let unit = Unit::of(module);
    for function in unit.defined_functions() {
        let insts =
            || Vec::from_iter(function.reachable_blocks().iter().flat_map(|it| it.instructions()));
        if target >= Target::Avx2 {
            broadcasts::broadcast_from_memory(unit, &insts());
        }
        if target == Target::Avx2 {
            blends::keep_blended_stores(&insts());
        }
        if !target.has_mask_registers() {
            masks::widen_masks(Builder::new(unit, function), insts(), target);
        }
    }
}

/// Nothing else reaches the five blocks of memory during the call, and the first three never change.
fn describe_entry<'m>(unit: Unit<'m>, entry: Value<'m>) {
    let blocks = [
        (true, align_of::<heddle_abi::Launch>(), size_of::<heddle_abi::Launch>()),
        (true, MEMORY_ALIGN, 0),
        (true, align_of::<heddle_abi::GroupRange>(), size_of::<heddle_abi::GroupRange>()),
        (false, MEMORY_ALIGN, 0),
        (false, MEMORY_ALIGN, 0),
    ];
    if !entry.params().map(Value::ty).eq(blocks.map(|_| unit.pointer())) {
        return;
    }
    for (param, (is_read_only, align, size)) in (0..).zip(blocks) {
        let add = |name, number: usize| unit.add_attribute(entry, Some(param), name, number as u64);
        add("noalias", 0);
        add("align", align);
        if is_read_only {
            add("readonly", 0);
        }
        if size != 0 {
            add("dereferenceable", size);
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// For the code generator. All pointers have one type.
    Native(Target),
    /// For the passes that optimize one work-item, after which it is imported again.
    Portable,
}

impl Form {
    fn reaches(self, level: Target) -> bool {
        matches!(self, Self::Native(target) if target >= level)
    }

    fn space(self, space: Space) -> u32 {
        match (self, space) {
            (Self::Native(_), _) | (_, Space::Private) => space::PRIVATE,
            (_, Space::Global) => space::GLOBAL,
            (_, Space::Constant) => space::CONSTANT,
            (_, Space::Local) => space::LOCAL,
            (_, Space::Generic) => space::GENERIC,
        }
    }

    fn ty(self, unit: Unit<'_>, ty: ir::Type) -> Type<'_> {
        let element = match ty.scalar {
            Scalar::Int(bits) => unit.int(bits.into()),
            Scalar::F16 | Scalar::F32 | Scalar::F64 => unit.float(ty.element_bits()),
            Scalar::Ptr(space) => unit.pointer_into(self.space(space)),
        };
        element.with_lanes(ty.lanes())
    }

    /// Several results travel as a structure.
    fn signature<'m>(self, unit: Unit<'m>, params: &[ir::Type], returns: &[ir::Type]) -> Type<'m> {
        let lower = |types: &[ir::Type]| Vec::from_iter(types.iter().map(|&ty| self.ty(unit, ty)));
        let returned = match lower(returns)[..] {
            [] => unit.void(),
            [only] => only,
            ref several => unit.structure(several, false),
        };
        returned.function(&lower(params))
    }
}

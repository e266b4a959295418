//! The function that the GPU starts, with the parameters that [`heddle_abi::Ptx`] describes.

use heddle_abi::{Argument, ArgumentKind, GpuLaunch, Kernel, MEMORY_ALIGN, Variant};

use super::variables::in_dynamic_memory;
use crate::Module;
use crate::handle::{Builder, IntPredicate::*, Opcode::*, Type, Unit, Value, space};

const LAUNCH: &str = "__heddle_gpu_launch";
const WORD: u32 = 8;
/// The parameters before the buffers.
const BLOCKS: u32 = 2;

fn is_buffer(argument: &Argument) -> bool {
    matches!(argument.kind, ArgumentKind::GlobalPointer | ArgumentKind::ConstantPointer)
}

/// Defines it as a call of the function that `description` names, and gives its own name.
pub fn define(
    module: &Module,
    description: &Kernel,
    variant: &Variant,
    dynamic_bytes: u64,
) -> String {
    let (unit, inner) = (Unit::of(module), super::super::function(module, &description.name));
    let plain: String =
        description.name.chars().filter(|&it| it.is_ascii_alphanumeric() || it == '_').collect();
    let mut types = vec![unit.pointer(); BLOCKS as usize];
    types.extend(
        description
            .arguments
            .iter()
            .filter(|it| is_buffer(it))
            .map(|_| unit.pointer_into(space::GLOBAL)),
    );
    let entry =
        unit.add_portable_function(&format!("heddle_{plain}_entry"), unit.void().function(&types));

    let widest = description.arguments.iter().map(|it| it.size.next_power_of_two());
    let align = widest.fold(WORD, u32::max).min(MEMORY_ALIGN as u32);
    let blocks = [
        (launch_type(unit), WORD),
        (unit.int(8).array(description.argument_bytes.max(1).into()), align),
    ];
    for (param, (ty, align)) in (0..).zip(blocks) {
        unit.pass_by_value(entry, param, ty);
        unit.add_attribute(entry, Some(param), "align", align.into());
        unit.add_attribute(entry, Some(param), "readonly", 0);
        unit.add_parameter_mark(entry, param, "nvvm.grid_constant");
    }

    let b = Builder::new(unit, entry);
    b.enter(b.add_block());
    if !variant.whole_groups && !description.sees_groups {
        return_if_outside(&b);
    }
    let (word, mut params) = (unit.int(64), entry.params().skip(1));
    let block = params.next().expect("the entry has an argument block");
    let value = |(argument, ty): (&Argument, _)| {
        let at = b.index(unit.int(8), block, word.int(argument.offset.into()));
        let load =
            |ty| b.load(ty, at).with_access(1 << (align | argument.offset).trailing_zeros(), false);
        match (argument.kind, Type::space(ty)) {
            _ if is_buffer(argument) => b.cast_space(params.next().expect("each has one"), ty),
            (ArgumentKind::LocalPointer, _) => {
                in_dynamic_memory(&b, b.binary(LLVMAdd, load(word), word.int(dynamic_bytes as i64)))
            }
            (_, Some(_)) => b.cast_space(at, ty),
            (_, None) => load(ty),
        }
    };
    let values =
        Vec::from_iter(description.arguments.iter().zip(inner.params().map(Value::ty)).map(value));
    b.call_function(inner, &values);
    b.ret(&[]);
    entry.name().into_owned()
}

fn launch_type(unit: Unit<'_>) -> Type<'_> {
    unit.int(64).array(size_of::<GpuLaunch>() as u64 / u64::from(WORD))
}

/// A kernel that cannot tell groups apart may run in a grid that is larger than its range.
fn return_if_outside(b: &Builder) {
    let (unit, int) = (b.unit, b.unit.int(32));
    let is_inside = (0..3).fold(unit.int(1).int(1), |all, axis| {
        let [id, offset, size] = ["global_id", "global_offset", "global_size"].map(|name| {
            let query = unit.declare(&format!("__heddle_{name}"), unit.int(64).function(&[int]));
            b.call_function(query, &[int.int(axis)])
        });
        b.binary(LLVMAnd, all, b.compare(LLVMIntULT, b.binary(LLVMSub, id, offset), size))
    });
    let [inside, outside] = [(); 2].map(|()| b.add_block());
    b.branch(is_inside, inside, outside);
    b.enter(outside);
    b.ret(&[]);
    b.enter(inside);
}

/// Only the kernel itself can read its parameters, so other functions get a copy in shared memory.
/// Every work-item writes the same values there before it reads them, and so needs no barrier.
pub fn supply_launch(module: &mut Module, entry: &str) {
    let (unit, kernel) = (Unit::of(module), super::super::function(module, entry));
    let launch = kernel.params().next().expect("the entry has a launch");
    let calls = unit.function(LAUNCH).map(Value::calls).unwrap_or_default();
    let copy = calls.iter().any(|call| call.enclosing_function() != kernel).then(|| {
        let (b, ty) = (Builder::at_start_of(unit, kernel), launch_type(unit));
        let copy = unit.add_variable("heddle.launch", ty, space::LOCAL, WORD, false);
        copy.set_initializer(ty.undef());
        unit.make_internal(copy);
        b.store(copy, b.load(ty, launch));
        copy
    });
    for call in calls {
        let address = copy.filter(|_| call.enclosing_function() != kernel).unwrap_or(launch);
        call.replace_uses(Builder::before(unit, call).cast_space(address, call.ty()));
    }
    module.replace_calls(LAUNCH, |_, _| None);
}

/// Buffers that nothing writes during the kernel are read through the cache for such data.
pub fn mark_read_only_buffers(module: &Module, entry: &str, description: &Kernel, are_apart: bool) {
    let (unit, kernel) = (Unit::of(module), super::super::function(module, entry));
    for (param, argument) in (BLOCKS..).zip(description.arguments.iter().filter(|it| is_buffer(it)))
    {
        if (are_apart || argument.is_restrict) && kernel.parameter_has(param, "readonly") {
            unit.add_attribute(kernel, Some(param), "noalias", 0);
        }
    }
}

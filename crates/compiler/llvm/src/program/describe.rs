//! Describes kernels from their code and metadata alone, so that a stored binary needs no source.

use std::ffi::CStr;

use heddle_abi::{
    Argument, ArgumentKind, ImageAccess, ImageDescriptor, ImageShape, Kernel, SUB_GROUP_SIZES,
};

use super::undefined::demangle;
use super::{MAX_GROUP_ITEMS, PRINT, References, SUB_GROUPS, UNIFORM_GROUPS};
use crate::handle::{Opcode, TypeKind, Unit, Value, space};
use crate::{Error, Module};

/// How the names begin of the builtins that can tell how work-items are grouped.
const GROUP_BUILTINS: &[&str] = &[
    "async_work_group_",
    "barrier",
    "get_enqueued_",
    "get_group_id",
    "get_local_",
    "get_max_sub_group_size",
    "get_num_groups",
    "get_num_sub_groups",
    "get_sub_group_",
    "sub_group_",
    "wait_group_events",
    "work_group_",
];

const ABSENT_TYPES: &[(&CStr, &str)] = &[
    (c"spirv.Image", "has an unsupported image type"),
    (c"spirv.Pipe", "is a pipe, and pipes are not supported"),
    (c"spirv.Queue", "is a queue, and enqueueing kernels from the device is not supported"),
];

/// The library's work-group collectives meet in local memory, where each sub-group has a slot.
pub(crate) const GROUP_SLOT_BYTES: u32 = 8;

/// The size of the slots of the largest group that `kernel` can have.
pub(crate) fn group_slots_bytes(kernel: &Kernel) -> u64 {
    let product = |size: [u32; 3]| size.into_iter().map(u64::from).fold(1, u64::saturating_mul);
    let most = heddle_abi::MAX_GROUP_ITEMS;
    let items = kernel.required_local_size.map_or(most, product).min(most);
    items.div_ceil(kernel.sub_group_size().into()) * u64::from(GROUP_SLOT_BYTES)
}

pub fn describe_kernels(module: &Module) -> Result<Vec<Kernel>, Error> {
    let (unit, mut references) = (Unit::of(module), References::default());
    unit.kernels().map(|kernel| describe_kernel(unit, kernel, &mut references)).collect()
}

/// The alignment of a struct in the argument block. LLVM aligns its copies of structs to 8, and
/// drops a copy only if the original is as aligned. An array of bytes stays as its front end has it.
pub(crate) fn struct_align(kernel: Value, param: u32) -> u32 {
    let kind = kernel.param_by_value(param).map(|ty| ty.kind());
    kernel.param_align(param).max(if kind == Some(TypeKind::LLVMArrayTypeKind) { 1 } else { 8 })
}

pub(crate) fn describe_kernel<'m>(
    unit: Unit<'m>,
    function: Value<'m>,
    references: &mut References<'m>,
) -> Result<Kernel, Error> {
    let arguments = arguments(unit, function)?;
    let mut kernel = Kernel {
        name: function.name().into_owned(),
        argument_bytes: arguments.last().map_or(0, |last| last.offset + last.size),
        attributes: attributes(unit, function),
        required_local_size: sizes(unit, function, "reqd_work_group_size"),
        required_sub_group_size: required_sub_group_size(unit, function)?,
        required_sub_groups: sizes(unit, function, SUB_GROUPS).map(|[count]| count),
        max_group_items: sizes(unit, function, MAX_GROUP_ITEMS).map(|[items]| items),
        allows_partial_groups: function.mark(UNIFORM_GROUPS) == Some(b"false"),
        sees_groups: arguments.iter().any(|argument| argument.kind == ArgumentKind::LocalPointer),
        arguments,
        ..Kernel::default()
    };
    let mut has_collectives = false;
    for symbol in references.reached_from(function) {
        if symbol.is_variable() {
            if symbol.ty().space() == Some(space::LOCAL) {
                let start = kernel.local_bytes.next_multiple_of(symbol.align().max(1).into());
                kernel.local_bytes = start.saturating_add(unit.stride(symbol.symbol_type()));
                kernel.sees_groups = true;
            }
        } else if symbol.is_declaration() {
            let name = demangle(&symbol.name());
            kernel.sees_groups |= GROUP_BUILTINS.iter().any(|start| name.starts_with(start));
            kernel.prints |= name == "printf" || name == PRINT;
            has_collectives |=
                name.strip_prefix("work_group_").is_some_and(|rest| !rest.starts_with("barrier"));
        } else {
            let is_alloca = |instruction: &Value| instruction.opcode() == Some(Opcode::LLVMAlloca);
            let variables = symbol.instructions().take_while(is_alloca).map(Value::allocated_type);
            let sizes = variables.filter(|ty| ty.is_aggregate()).map(|ty| unit.stride(ty));
            kernel.private_bytes = sizes.fold(kernel.private_bytes, u64::saturating_add);
        }
    }
    if has_collectives {
        kernel.local_bytes = kernel.local_bytes.saturating_add(group_slots_bytes(&kernel));
    }
    Ok(kernel)
}

fn arguments<'m>(unit: Unit<'m>, function: Value<'m>) -> Result<Vec<Argument>, Error> {
    let [names, types, base_types, qualifiers, accesses] =
        ["name", "type", "base_type", "type_qual", "access_qual"].map(|list| {
            unit.symbol_metadata(function, &format!("kernel_arg_{list}")).unwrap_or_default()
        });

    let mut arguments = Vec::new();
    let mut end = 0u64;
    for (index, parameter) in (0..).zip(function.params()) {
        let text = |list: &[Value]| {
            list.get(index as usize)
                .map(|entry| entry.metadata_text().into_owned())
                .unwrap_or_default()
        };
        let refuse = |problem: &str| {
            let (name, kernel) = (text(&names), function.name());
            Error(format!("the argument '{name}' of the kernel '{kernel}' {problem}"))
        };
        let ty = parameter.ty();
        let (kind, size, align) = if let Some(ty) = function.param_by_value(index) {
            (ArgumentKind::Value, unit.stride(ty), struct_align(function, index).into())
        } else if let Some(image) = image_kind(&text(&base_types), &text(&accesses)) {
            (image, size_of::<ImageDescriptor>() as u64, align_of::<ImageDescriptor>() as u64)
        } else if ty.is_opaque(c"spirv.Sampler") || text(&base_types) == "sampler_t" {
            (ArgumentKind::Sampler, 4, 4)
        } else if let Some((_, problem)) = ABSENT_TYPES.iter().find(|(name, _)| ty.is_opaque(name))
        {
            return Err(refuse(problem));
        } else {
            let kind = match ty.space() {
                None => ArgumentKind::Value,
                Some(space::GLOBAL) => ArgumentKind::GlobalPointer,
                Some(space::CONSTANT) => ArgumentKind::ConstantPointer,
                Some(space::LOCAL) => ArgumentKind::LocalPointer,
                Some(_) => return Err(refuse("points to memory that the host cannot supply")),
            };
            (kind, unit.stride(ty), unit.natural_align(ty).into())
        };

        let offset = end.next_multiple_of(align);
        end = offset.saturating_add(size);
        if u32::try_from(end).is_err() {
            return Err(refuse("is too large"));
        }
        let qualifiers = text(&qualifiers);
        arguments.push(Argument {
            kind,
            offset: offset as u32,
            size: size as u32,
            name: text(&names),
            type_name: text(&types),
            is_const: qualifiers.contains("const"),
            is_restrict: qualifiers.contains("restrict"),
            is_volatile: qualifiers.contains("volatile"),
        });
    }
    Ok(arguments)
}

fn image_kind(type_name: &str, access: &str) -> Option<ArgumentKind> {
    let shape = match type_name {
        "image1d_t" => ImageShape::OneD,
        "image1d_buffer_t" => ImageShape::OneDBuffer,
        "image1d_array_t" => ImageShape::OneDArray,
        "image2d_t" | "image2d_depth_t" => ImageShape::TwoD,
        "image2d_array_t" | "image2d_array_depth_t" => ImageShape::TwoDArray,
        "image3d_t" => ImageShape::ThreeD,
        _ => return None,
    };
    let access = match access {
        "write_only" => ImageAccess::WriteOnly,
        "read_write" => ImageAccess::ReadWrite,
        _ => ImageAccess::ReadOnly,
    };
    Some(ArgumentKind::Image(shape, access))
}

fn sizes<'m, const N: usize>(
    unit: Unit<'m>,
    function: Value<'m>,
    attribute: &str,
) -> Option<[u32; N]> {
    let operands = unit.symbol_metadata(function, attribute)?.into_iter();
    let sizes: Vec<_> = operands.filter_map(|size| Some(size.as_signed()? as u32)).collect();
    sizes.try_into().ok()
}

fn required_sub_group_size<'m>(unit: Unit<'m>, function: Value<'m>) -> Result<Option<u32>, Error> {
    let operands = unit.symbol_metadata(function, "intel_reqd_sub_group_size");
    let Some(size) = operands.and_then(|operands| operands.first()?.as_signed()) else {
        return Ok(None);
    };
    let known = SUB_GROUP_SIZES.into_iter().find(|&known| i64::from(known) == size);
    known.map(Some).ok_or_else(|| {
        let kernel = function.name();
        Error(format!(
            "the kernel '{kernel}' requires sub-groups of {size}; the sizes are {SUB_GROUP_SIZES:?}"
        ))
    })
}

fn attributes<'m>(unit: Unit<'m>, function: Value<'m>) -> String {
    let mut spelled = Vec::new();
    for attribute in ["reqd_work_group_size", "work_group_size_hint"] {
        if let Some([x, y, z]) = sizes(unit, function, attribute) {
            spelled.push(format!("{attribute}({x},{y},{z})"));
        }
    }
    spelled.extend(hinted_type(unit, function).map(|name| format!("vec_type_hint({name})")));
    if let Ok(Some(size)) = required_sub_group_size(unit, function) {
        spelled.push(format!("intel_reqd_sub_group_size({size})"));
    }
    spelled.join(" ")
}

fn hinted_type<'m>(unit: Unit<'m>, function: Value<'m>) -> Option<String> {
    let [example, signed] = unit.symbol_metadata(function, "vec_type_hint")?.try_into().ok()?;
    let (ty, is_float) = (example.ty(), example.ty().element().is_float());
    let sign = if !is_float && signed.is_zero() { "u" } else { "" };
    let name = match (is_float, ty.element_bits()?) {
        (false, 8) => "char",
        (false, 16) => "short",
        (false, 32) => "int",
        (false, _) => "long",
        (true, 16) => "half",
        (true, 32) => "float",
        (true, _) => "double",
    };
    let length = if ty.is_vector() { ty.lanes().to_string() } else { String::new() };
    Some(format!("{sign}{name}{length}"))
}

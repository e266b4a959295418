//! Describes kernels from their code and metadata alone, so that a stored binary needs no source.

use heddle_abi::{Argument, ArgumentKind, ImageAccess, ImageDescriptor, ImageShape, Kernel};

use super::References;
use super::undefined::demangle;
use crate::edit::{Space, Value};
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

/// LLVM aligns its copies of structs this much, and drops a copy only if the original is as aligned.
pub(crate) const STRUCT_ALIGN: u32 = 8;

pub fn describe_kernels(module: &Module) -> Result<Vec<Kernel>, Error> {
    let mut references = References::default();
    let kernels = module.definitions().filter(|function| function.is_kernel());
    kernels.map(|kernel| describe_kernel(module, kernel, &mut references)).collect()
}

pub(crate) fn describe_kernel(
    module: &Module,
    function: Value,
    references: &mut References,
) -> Result<Kernel, Error> {
    let arguments = arguments(module, function)?;
    let mut kernel = Kernel {
        name: function.name(),
        argument_bytes: arguments.last().map_or(0, |last| last.offset + last.size),
        attributes: attributes(function),
        required_local_size: sizes(function, "reqd_work_group_size"),
        sees_groups: arguments.iter().any(|argument| argument.kind == ArgumentKind::LocalPointer),
        arguments,
        ..Kernel::default()
    };
    for symbol in references.reached_from(function) {
        if symbol.is_variable() {
            if symbol.ty().space() == Some(Space::Local) {
                let start = kernel.local_bytes.next_multiple_of(symbol.alignment().max(1).into());
                kernel.local_bytes = start.saturating_add(module.size_of(symbol.content_type()));
                kernel.sees_groups = true;
            }
        } else if symbol.is_declaration() {
            let name = demangle(&symbol.name());
            kernel.sees_groups |= GROUP_BUILTINS.iter().any(|start| name.starts_with(start));
            kernel.prints |= name == "printf";
        } else {
            let variables = symbol.instructions().map_while(Value::allocated_type);
            let sizes = variables.filter(|ty| ty.is_aggregate()).map(|ty| module.size_of(ty));
            kernel.private_bytes = sizes.fold(kernel.private_bytes, u64::saturating_add);
        }
    }
    Ok(kernel)
}

fn arguments(module: &Module, function: Value) -> Result<Vec<Argument>, Error> {
    let [names, types, base_types, qualifiers, accesses] =
        ["name", "type", "base_type", "type_qual", "access_qual"]
            .map(|list| function.metadata(&format!("kernel_arg_{list}")).unwrap_or_default());

    let mut arguments = Vec::new();
    let mut end = 0u64;
    for (index, parameter) in function.parameters().into_iter().enumerate() {
        let text = |list: &[Value]| list.get(index).map(|s| s.metadata_text()).unwrap_or_default();
        let refuse = |problem: &str| {
            let (name, kernel) = (text(&names), function.name());
            Error(format!("the argument '{name}' of the kernel '{kernel}' {problem}"))
        };
        let ty = parameter.ty();
        let (kind, size, align) = if let Some((ty, align)) = function.copied_parameter(index) {
            (ArgumentKind::Value, module.size_of(ty), align.max(STRUCT_ALIGN).into())
        } else if ty.is_opaque(c"spirv.Image") {
            let image = image_kind(&text(&base_types), &text(&accesses));
            let image = image.ok_or_else(|| refuse("has an unsupported image type"))?;
            (image, size_of::<ImageDescriptor>() as u64, align_of::<ImageDescriptor>() as u64)
        } else if ty.is_opaque(c"spirv.Sampler") {
            (ArgumentKind::Sampler, 4, 4)
        } else {
            let kind = match ty.space() {
                None => ArgumentKind::Value,
                Some(Space::Global) => ArgumentKind::GlobalPointer,
                Some(Space::Constant) => ArgumentKind::ConstantPointer,
                Some(Space::Local) => ArgumentKind::LocalPointer,
                Some(_) => return Err(refuse("points to memory that the host cannot supply")),
            };
            (kind, module.size_of(ty), module.align_of(ty).into())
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

fn sizes(function: Value, attribute: &str) -> Option<[u32; 3]> {
    let operands = function.metadata(attribute)?.into_iter();
    let sizes: Vec<_> = operands.filter_map(|size| Some(size.as_integer()? as u32)).collect();
    sizes.try_into().ok()
}

fn attributes(function: Value) -> String {
    let mut spelled = Vec::new();
    for attribute in ["reqd_work_group_size", "work_group_size_hint"] {
        if let Some([x, y, z]) = sizes(function, attribute) {
            spelled.push(format!("{attribute}({x},{y},{z})"));
        }
    }
    spelled.extend(hinted_type(function).map(|name| format!("vec_type_hint({name})")));
    spelled.join(" ")
}

fn hinted_type(function: Value) -> Option<String> {
    let [example, signed] = function.metadata("vec_type_hint")?.try_into().ok()?;
    let (element, length) = match example.ty().vector() {
        Some((element, length)) => (element, length.to_string()),
        None => (example.ty(), String::new()),
    };
    let sign = if element.int_bits().is_some() && signed.as_integer()? == 0 { "u" } else { "" };
    let name = match (element.int_bits(), element.float_bits()) {
        (Some(8), _) => "char",
        (Some(16), _) => "short",
        (Some(32), _) => "int",
        (Some(64), _) => "long",
        (_, Some(16)) => "half",
        (_, Some(32)) => "float",
        (_, Some(64)) => "double",
        _ => return None,
    };
    Some(format!("{sign}{name}{length}"))
}

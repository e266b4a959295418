//! Gives a front end's program the outward form that Clang gives to OpenCL C: the same target,
//! conventions, attributes and metadata, so that both link and generate alike.

use std::ffi::CStr;

use heddle_ir::{self as ir, FunctionId, KernelAttributes, ParameterKind, Symbol};

use super::function::Emitter;
use super::symbols::Symbols;
use super::{EmitError, Form};
use crate::Module;
use crate::handle::{Lines, Linkage, Metadata, Unit, Value};
use crate::program::{
    CROSSES_OBJECTS, FLUSH_DENORMALS, MAX_GROUP_ITEMS, SUB_GROUPS, UNIFORM_GROUPS,
};

const TRIPLE: &CStr = c"spir64-unknown-unknown";
const LAYOUT: &CStr =
    c"e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1";

/// Fills `into` with the portable code of a program whose module is well formed.
pub fn emit_portable(program: &ir::Program, into: &Module) -> Result<(), EmitError> {
    let (unit, module) = (Unit::of(into), &program.module);
    unit.set_target(TRIPLE, LAYOUT);
    let mut symbols = Symbols::portable(unit, module, Lines::new(unit, &module.files));

    let mut linkage = program.linkage.clone();
    for kernel in &program.kernels {
        linkage.entry(Symbol::Function(kernel.function)).or_insert(ir::Linkage::Exported);
    }
    for (id, _) in module.functions.iter().filter(|(_, function)| function.is_declaration()) {
        linkage.insert(Symbol::Function(id), ir::Linkage::Imported);
    }
    // LLVM renames the later of two namesakes, so those whose names matter come first.
    let functions = module.functions.keys().map(Symbol::Function);
    let mut all: Vec<_> = module.globals.keys().map(Symbol::Global).chain(functions).collect();
    all.sort_by_key(|symbol| !linkage.contains_key(symbol));
    for symbol in all {
        let linkage = linkage.get(&symbol).copied();
        let declared = match symbol {
            Symbol::Function(id) => declare_function(unit, program, id, linkage),
            Symbol::Global(id) => {
                let source = &module.globals[id];
                symbols.add_variable(&source.name, source)
            }
        };
        declared.set_linkage(match linkage {
            None => Linkage::LLVMInternalLinkage,
            Some(ir::Linkage::Weak) => Linkage::LLVMWeakODRLinkage,
            Some(ir::Linkage::Exported | ir::Linkage::Imported) => Linkage::LLVMExternalLinkage,
        });
        symbols.adopt(symbol, declared, linkage != Some(ir::Linkage::Imported));
    }
    for kernel in &program.kernels {
        let function = symbols.function(kernel.function);
        function.make_kernel();
        describe_parameters(unit, function, &kernel.parameters);
        describe_attributes(unit, function, &kernel.attributes);
    }
    while let Some((source, function)) = symbols.next_function() {
        Emitter::run(&mut symbols, source, function)?;
    }
    Ok(())
}

fn declare_function<'m>(
    unit: Unit<'m>,
    program: &ir::Program,
    id: FunctionId,
    linkage: Option<ir::Linkage>,
) -> Value<'m> {
    let source = &program.module.functions[id];
    let signature = Form::Portable.signature(unit, &source.types(source.params()), &source.returns);
    let function = match linkage {
        Some(ir::Linkage::Imported) => unit.declare(&source.name, signature),
        Some(_) => unit.add_portable_function(&source.name, signature),
        // Under its own name, it could catch the calls of a builtin.
        None => unit.add_portable_function(&format!("{}.{id}", source.name), signature),
    };
    if program.pure_functions.contains(&id) {
        unit.make_pure(function);
    }
    function
}

fn describe_parameters<'m>(unit: Unit<'m>, function: Value<'m>, parameters: &[ir::Parameter]) {
    for (index, parameter) in (0..).zip(parameters) {
        if let ParameterKind::Aggregate { size, align } = parameter.kind {
            unit.pass_by_value(function, index, unit.int(8).array(size.into()));
            unit.add_attribute(function, Some(index), "align", align.into());
        }
    }
    let list = |name: &str, entry: fn(&ir::Parameter) -> String| {
        let entries: Vec<_> = parameters.iter().map(|it| unit.metadata_text(&entry(it))).collect();
        unit.attach_to_symbol(function, &format!("kernel_arg_{name}"), &entries);
    };
    list("name", |parameter| parameter.name.clone());
    list("type", |parameter| parameter.type_name.clone());
    list("base_type", |parameter| match parameter.kind {
        ParameterKind::Image { shape, .. } => shape.into(),
        ParameterKind::Sampler => "sampler_t".into(),
        ParameterKind::Plain | ParameterKind::Aggregate { .. } => String::new(),
    });
    list("access_qual", |parameter| match parameter.kind {
        ParameterKind::Image { readable: true, writable: true, .. } => "read_write".into(),
        ParameterKind::Image { writable: true, .. } => "write_only".into(),
        ParameterKind::Image { .. } => "read_only".into(),
        _ => "none".into(),
    });
    list("type_qual", |it| {
        let all =
            [(it.is_const, "const"), (it.is_restrict, "restrict"), (it.is_volatile, "volatile")];
        let set = all.into_iter().filter_map(|(is_set, word)| is_set.then_some(word));
        Vec::from_iter(set).join(" ")
    });
}

fn describe_attributes<'m>(unit: Unit<'m>, function: Value<'m>, attributes: &KernelAttributes) {
    let number = |&number: &u32| unit.metadata_int(32, number.into());
    let lists = [
        ("reqd_work_group_size", attributes.required_local_size.map(Vec::from)),
        ("work_group_size_hint", attributes.local_size_hint.map(Vec::from)),
        ("intel_reqd_sub_group_size", attributes.required_sub_group_size.map(|size| vec![size])),
        (SUB_GROUPS, attributes.required_sub_groups.map(|count| vec![count])),
        (MAX_GROUP_ITEMS, attributes.max_group_items.map(|items| vec![items])),
    ];
    for (name, numbers) in lists {
        if let Some(numbers) = numbers {
            unit.attach_to_symbol(function, name, &Vec::from_iter(numbers.iter().map(number)));
        }
    }
    if let Some(ty) = attributes.type_hint {
        let example = Metadata::of(Form::Portable.ty(unit, ty).poison());
        unit.attach_to_symbol(function, "vec_type_hint", &[example, number(&ty.is_int().into())]);
    }
    unit.add_mark(function, UNIFORM_GROUPS, &(!attributes.allows_partial_groups).to_string());
    if attributes.crosses_objects {
        unit.add_mark(function, CROSSES_OBJECTS, "");
    }
    if attributes.flush_denormals {
        unit.add_mark(function, FLUSH_DENORMALS, "");
    }
}

//! Entry points. Each becomes a function of its own that calls the module's, as a function can
//! serve several entry points and be called by other functions too.

use heddle_ir::{
    self as ir, Builder, Function, Kernel, KernelAttributes, Parameter, ParameterKind, Space,
    Terminator, Values,
};
use rspirv::spirv::{AccessQualifier, ExecutionMode, ExecutionModel};
use rustc_hash::FxHashMap;

use super::Module;
use crate::annotations::Mark;
use crate::body::load_leaves;
use crate::error::{Result, error, refuse, require};
use crate::mangle::{Sign, type_name};
use crate::read::{Id, Instruction};
use crate::types::{Kind, Type};

/// SPIR-V's own limit.
const PARAMETER_LIMIT: usize = 255;

/// What the source said of each kernel's arguments. `llvm-spirv` keeps that in strings such as
/// `kernel_arg_type.saxpy.float*,float,`.
pub struct ArgumentTexts(FxHashMap<String, String>);

impl ArgumentTexts {
    pub fn new(strings: FxHashMap<Id, String>) -> Self {
        let lists = strings.values().filter(|text| text.starts_with("kernel_arg_type"));
        let lists = lists.filter_map(|text| text.rsplit_once('.'));
        Self(lists.map(|(key, list)| (key.to_owned(), list.to_owned())).collect())
    }

    /// A text for each argument, or none at all.
    fn list(&self, what: &str, kernel: &str, count: usize) -> Vec<&str> {
        let list = self.0.get(&format!("kernel_arg_{what}.{kernel}"));
        let texts: Vec<_> = list.iter().flat_map(|list| list.split_terminator(',')).collect();
        if texts.len() == count { texts } else { Vec::new() }
    }
}

impl Module<'_> {
    pub(super) fn kernel(&mut self, inst: &Instruction, texts: &ArgumentTexts) -> Result<()> {
        let model = inst.choice(0, ExecutionModel::from_u32)?;
        require!(model == ExecutionModel::Kernel, "the execution model is {model:?}, not Kernel");
        let (name, declared) = (inst.string(2)?, self.declared(inst.id(1)?)?);
        let count = declared.parameters.len();
        require!(count <= PARAMETER_LIMIT, "a kernel has at most {PARAMETER_LIMIT} arguments");
        let body = &self.program.module.functions[declared.function];
        require!(body.returns.is_empty(), "a kernel must return void");

        let mut function = Function::new(&name, &[], &[]);
        let entry = function.entry();
        let mut b = Builder::new(&mut function, entry);
        let (mut parameters, mut arguments) = (Vec::new(), Values::new());
        for inst in &declared.parameters {
            let ty = self.ty(inst.result_type)?;
            let parameter = self.parameter(inst.result, &ty).map_err(|cause| inst.blame(cause))?;
            if ty.is_aggregate() {
                let copy = b.function.add_param(entry, ir::Type::ptr(Space::Private));
                let access = ir::Access::aligned(ty.align);
                arguments.extend(load_leaves(&mut b, &ty.leaves(&self.budget)?, copy, access));
            } else {
                self.budget.spend_instructions(1)?;
                arguments.push(b.function.add_param(entry, ty.single()?));
            }
            parameters.push(parameter);
        }
        b.inst(ir::Op::Call(declared.function), &arguments, &[]);
        b.terminate(Terminator::Return(Values::new()));

        for (parameter, text) in parameters.iter_mut().zip(texts.list("type", &name, count)) {
            parameter.type_name = text.to_owned();
        }
        for (parameter, text) in parameters.iter_mut().zip(texts.list("type_qual", &name, count)) {
            parameter.is_const = text.contains("const");
            parameter.is_volatile = text.contains("volatile");
        }
        let mut attributes = KernelAttributes::default();
        for mode in self.execution_modes.get(&inst.id(1)?).into_iter().flatten() {
            self.budget.spend_instructions(1)?;
            self.apply_mode(mode, &mut attributes).map_err(|cause| mode.blame(cause))?;
        }
        let function = self.program.module.functions.push(function);
        self.program.kernels.push(Kernel { function, parameters, attributes });
        Ok(())
    }

    fn parameter(&self, id: Id, ty: &Type) -> Result<Parameter> {
        let has = |mark| self.annotations.has(id, mark);
        let aggregate = |ty: &Type| {
            let size = ty.size.try_into().map_err(|_| error!("the argument is too large"))?;
            Ok(ParameterKind::Aggregate { size, align: self.alignment(id, ty)? })
        };
        let mut parameter = Parameter { name: self.debug_name(id)?, ..Parameter::default() };
        (parameter.kind, parameter.type_name) = match ty.kind {
            Kind::Plain(plain) if !plain.is_bool() => (ParameterKind::Plain, spell(ty)),
            Kind::Array(..) | Kind::Struct(_) => (aggregate(ty)?, spell(ty)),
            Kind::Pointer(Space::Private, _) if has(Mark::ByValue) => {
                let ty = self.contents(ty)?;
                (aggregate(&ty)?, spell(&ty))
            }
            Kind::Pointer(space @ (Space::Global | Space::Constant | Space::Local), _) => {
                parameter.is_const = has(Mark::ReadOnly) || space == Space::Constant;
                parameter.is_restrict = has(Mark::Restrict);
                parameter.is_volatile = has(Mark::Volatile);
                (ParameterKind::Plain, spell(&*self.pointee(ty)?) + "*")
            }
            Kind::Image(image) => {
                let shape = image.name()?;
                let readable = image.access != AccessQualifier::WriteOnly;
                let writable = image.access != AccessQualifier::ReadOnly;
                (ParameterKind::Image { shape, readable, writable }, shape.to_owned())
            }
            Kind::Sampler => (ParameterKind::Sampler, "sampler_t".to_owned()),
            _ => refuse!("the host cannot supply an argument of this type"),
        };
        Ok(parameter)
    }

    fn apply_mode(&self, inst: &Instruction, attributes: &mut KernelAttributes) -> Result<()> {
        use ExecutionMode::*;
        // Vendors have modes of their own, which tune a kernel for their devices.
        let Some(mode) = ExecutionMode::from_u32(inst.word(1)?) else { return Ok(()) };
        let sizes = || {
            let size = |index| match mode {
                LocalSizeId | LocalSizeHintId => Ok(self.integer(inst.id(index)?)? as u32),
                _ => inst.word(index),
            };
            let sizes = [size(2)?, size(3)?, size(4)?];
            require!(!sizes.contains(&0), "a work-group's size cannot be zero");
            Ok(Some(sizes))
        };
        match mode {
            LocalSize | LocalSizeId => attributes.required_local_size = sizes()?,
            LocalSizeHint | LocalSizeHintId => attributes.local_size_hint = sizes()?,
            SubgroupSize => attributes.required_sub_group_size = Some(inst.word(2)?),
            SubgroupsPerWorkgroup => attributes.required_sub_groups = Some(inst.word(2)?),
            SubgroupsPerWorkgroupId => {
                attributes.required_sub_groups = Some(self.integer(inst.id(2)?)? as u32);
            }
            VecTypeHint => attributes.type_hint = hinted_type(inst.word(2)?),
            Initializer | Finalizer | DenormFlushToZero | RoundingModeRTZ
            | RoundingModeRTPINTEL | RoundingModeRTNINTEL => {
                refuse!("the mode {mode:?} is not supported")
            }
            _ => {}
        }
        Ok(())
    }
}

fn hinted_type(hint: u32) -> Option<ir::Type> {
    use ir::Type as T;
    let elements = [T::I8, T::I16, T::I32, T::I64, T::F16, T::F32, T::F64];
    let lanes = Some((hint >> 16).max(1)).filter(|&lanes| lanes <= 16)?;
    Some(elements.get(hint as usize & 0xffff)?.with_lanes(lanes))
}

/// As near to OpenCL C as a type without a sign or a name allows.
fn spell(ty: &Type) -> String {
    match ty.kind {
        Kind::Plain(plain) => type_name(plain, Sign::Signed),
        Kind::Struct(_) | Kind::Array(..) => "struct".to_owned(),
        _ => "void".to_owned(),
    }
}

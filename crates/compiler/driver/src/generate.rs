//! From one kernel of a program to native code.

use heddle_abi::{Failure, Image, Kernel, Lowering, Ptx, Target, Variant};
use heddle_builtins::{gpu_module_defining, module_defining};
use heddle_ir::{self as ir, FunctionId};
use heddle_llvm::{
    self as llvm, Context, GpuSpecialization, Machine, Module, Prepared, Specialization,
};
use heddle_spmd::{Job, Lowered};

use crate::error::{Error, FailAs};
use crate::image::Linker;

/// The entry point's symbol. Unlike the kernel's name, it cannot be that of a support routine.
const ENTRY: &str = "heddle.entry";

/// One variant of one kernel, for one target. Each method takes it from the start to some stage.
#[derive(Clone, Copy)]
pub struct Generation<'a>(pub Specialization<'a>);

/// The code of one work-item, as the vectorizer receives it.
pub struct Scalar {
    pub module: ir::Module,
    pub kernel: FunctionId,
    pub description: Kernel,
    pub flush_denormals: bool,
    pub small_objects: bool,
    pub crosses_objects: bool,
}

/// A function to generate, with all that it calls.
struct Code<'a> {
    module: &'a ir::Module,
    entry: FunctionId,
    inlined: Option<FunctionId>,
    has_scalar_loops: bool,
}

impl<'a> From<&'a Lowered> for Code<'a> {
    fn from(Lowered { module, entry, inlined, has_scalar_loops, .. }: &'a Lowered) -> Self {
        Self { module, entry: *entry, inlined: *inlined, has_scalar_loops: *has_scalar_loops }
    }
}

impl<'a> Generation<'a> {
    pub fn new(portable: &'a [u8], kernel: &'a str, variant: &'a Variant, target: Target) -> Self {
        let source_lines = variant.lowering == Lowering::Checked;
        Self(Specialization { portable, kernel, variant, target, source_lines })
    }

    /// The whole pipeline.
    pub fn image(self) -> Result<Image, Error> {
        let lowered = self.lowered()?;
        self.image_of(&lowered)
    }

    pub fn scalar(self) -> Result<Scalar, Error> {
        let context = Context::new();
        let Prepared { module, description, flush_denormals, small_objects, crosses_objects } =
            self.prepare(&context)?;
        let (module, kernel) = import(&module, &description.name)?;
        Ok(Scalar { module, kernel, description, flush_denormals, small_objects, crosses_objects })
    }

    pub fn lowered(self) -> Result<Lowered, Error> {
        let Scalar { module, kernel, description, flush_denormals, small_objects, crosses_objects } =
            self.scalar()?;
        let Specialization { variant, target, .. } = self.0;
        // The vectorizer does not ask how a pointer was come by.
        let disjoint_buffers = variant.disjoint_buffers && !crosses_objects;
        let variant =
            &Variant { small_buffers: small_objects, disjoint_buffers, ..variant.clone() };
        let job = Job { kernel, description: &description, variant, target, crosses_objects };
        let mut lowered = heddle_spmd::lower(module, &job).fail_as(Failure::InvalidProgram)?;
        lowered.module.functions[lowered.entry].name = ENTRY.to_owned();
        lowered.needs.flush_denormals = flush_denormals;
        Ok(lowered)
    }

    /// Generates and links the code that [`Self::lowered`] gave.
    pub fn image_of(self, lowered: &Lowered) -> Result<Image, Error> {
        let context = Context::new();
        let machine = Machine::new(self.0.target).fail_as(Failure::Compiler)?;
        let mut linker = Linker::default();
        let mut add = |code: Code| {
            let native = self.native(&context, &machine, code)?;
            linker.add(&machine.object(&native).fail_as(Failure::Compiler)?)?;
            Ok::<_, Error>(linker.undefined_symbol())
        };
        let mut missing = add(lowered.into())?;
        while let Some(name) = missing {
            let routine = llvm::prepare_routine(&context, &name, self.0.target, module_defining);
            let (module, entry) = import(&routine.fail_as(Failure::InvalidProgram)?, &name)?;
            missing = add(Code { module: &module, entry, inlined: None, has_scalar_loops: false })?;
        }
        let (checks, rivals) = (lowered.checks.clone(), lowered.rivals.clone());
        Ok(Image { checks, rivals, ..linker.finish(ENTRY, lowered.needs)? })
    }

    /// LLVM's text for the code of one work-item.
    pub fn scalar_llvm(self) -> Result<String, Error> {
        Ok(self.prepare(&Context::new())?.module.to_string())
    }

    /// LLVM's text for the code that the code generator gets.
    pub fn llvm_of(self, lowered: &Lowered) -> Result<String, Error> {
        let machine = Machine::new(self.0.target).fail_as(Failure::Compiler)?;
        Ok(self.native(&Context::new(), &machine, lowered.into())?.to_string())
    }

    pub fn assembly_of(self, lowered: &Lowered) -> Result<String, Error> {
        let context = Context::new();
        let machine = Machine::new(self.0.target).fail_as(Failure::Compiler)?;
        let native = self.native(&context, &machine, lowered.into())?;
        machine.assembly(&native).fail_as(Failure::Compiler)
    }

    fn prepare(self, context: &Context) -> Result<Prepared<'_>, Error> {
        llvm::prepare_kernel(context, self.0, module_defining).fail_as(Failure::InvalidBinary)
    }

    fn native<'c>(
        self,
        context: &'c Context,
        machine: &Machine,
        Code { module, entry, inlined, has_scalar_loops }: Code,
    ) -> Result<Module<'c>, Error> {
        let mut native = machine.new_module(context);
        llvm::emit(module, entry, inlined, self.0.target, &native).fail_as(Failure::Compiler)?;
        if cfg!(debug_assertions) {
            native.verify().fail_as(Failure::Compiler)?;
        }
        let optimize =
            if has_scalar_loops { llvm::optimize_scalar_loops } else { llvm::optimize_vector_code };
        optimize(&mut native, machine).fail_as(Failure::Compiler)?;
        llvm::prepare_vectors(&native, self.0.target);
        Ok(native)
    }
}

pub fn generate_ptx(kernel: GpuSpecialization) -> Result<Ptx, Error> {
    llvm::generate_ptx(kernel, [gpu_module_defining, module_defining])
        .fail_as(Failure::InvalidProgram)
}

fn import(module: &Module, name: &str) -> Result<(ir::Module, FunctionId), Error> {
    if cfg!(debug_assertions) {
        module.verify().fail_as(Failure::Compiler)?;
    }
    let module = llvm::import(module).fail_as(Failure::InvalidProgram)?;
    let function = module.function_named(name).expect("a prepared module defines its root");
    Ok((module, function))
}

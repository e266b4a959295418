//! Programs keep their meaning as they cross from LLVM's IR to Heddle's, and back.

mod assembly;
mod import;
mod intrinsics;
mod native;

use heddle_abi::Target;
use heddle_ir as ir;
use heddle_llvm::{Context, ImportError, Machine, Module};

const SPIR: &str = r#"
    target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
    target triple = "spir64"
"#;

/// The parameters of an entry point, in the IR's text format.
const ENTRY_PARAMS: &str =
    "launch: constant*, input: constant*, range: constant*, local: local*, output: global*";

/// Imports LLVM text after running `passes` on it.
fn import(text: &str, passes: &str) -> Result<ir::Module, ImportError> {
    let context = Context::new();
    let mut module = Module::parse(&context, &format!("{SPIR}{text}")).unwrap();
    module.verify().unwrap();
    module.run_passes(passes).unwrap();
    heddle_llvm::import(&module).inspect(|imported| ir::verify(imported).unwrap())
}

fn parse(text: &str) -> ir::Module {
    let module = ir::parse(text).unwrap_or_else(|error| panic!("{error}"));
    ir::verify(&module).unwrap();
    module
}

/// Takes the function `entry` to the point of code generation, which `generate` does.
fn compile<T>(module: &ir::Module, target: Target, generate: fn(&Machine, &Module) -> T) -> T {
    let (context, machine) = (Context::new(), Machine::new(target).unwrap());
    let mut native = machine.new_module(&context);
    heddle_llvm::emit(module, module.function_named("entry").unwrap(), None, target, &native)
        .unwrap();
    native.verify().unwrap();
    heddle_llvm::optimize_vector_code(&mut native, &machine).unwrap();
    heddle_llvm::prepare_vectors(&native, target);
    native.verify().unwrap();
    generate(&machine, &native)
}

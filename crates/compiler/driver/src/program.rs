//! Compiles and links programs to portable code.

use std::ffi::CString;

use heddle_abi::{
    Bytes, ConsultedFile, Failure, Header, LANGUAGE_EXTENSIONS, Program, ProgramKind, Variables,
};
use heddle_ir as ir;
use heddle_llvm::{self as llvm, Context, Module};

use crate::error::{Error, FailAs};
use crate::files::{Files, HEADER_DIRECTORY, PRELUDE, SOURCE_LIMIT};
use crate::options::{CompileOptions, check_link_options};

const CLANG_ARGUMENTS: &[&str] = &[
    "-triple=spir64-unknown-unknown",
    "-xcl",
    // Nothing is optimized yet; this has Clang keep `inline` functions and mark lifetimes.
    "-O2",
    "-cl-kernel-arg-info",
    "-fdeclare-opencl-builtins",
    "-nostdsysteminc",
    "-nobuiltininc",
    "-debug-info-kind=line-tables-only",
    "-gno-column-info",
    "-fdebug-compilation-dir=.",
    "-discard-value-names",
    // Kernels view memory as other types, and pass unset values along, far too often to punish.
    "-relaxed-aliasing",
    "-no-enable-noundef-analysis",
    "-fbracket-depth",
    "2048",
    "-ferror-limit",
    "50",
    "-disable-free",
];

#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// The path in diagnostics. Quoted includes are first looked for beside it.
    pub name: &'a str,
    pub text: &'a [u8],
    pub headers: &'a [Header],
}

impl<'a> Source<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { name: "<source>", text, headers: &[] }
    }
}

/// What a compilation leaves, whether or not it succeeds.
#[derive(Debug, Default)]
pub struct Report {
    /// Clang's diagnostics.
    pub log: String,
    pub consulted: Vec<ConsultedFile>,
    pub read_clock: bool,
}

pub fn compile(
    source: Source,
    options: &[String],
    kind: ProgramKind,
    report: &mut Report,
) -> Result<Program, Error> {
    let options = CompileOptions::parse(options)?;
    if source.text.len() > SOURCE_LIMIT {
        let message = format!("the source is larger than {} MiB", SOURCE_LIMIT >> 20);
        return Err(Error::new(Failure::InvalidProgram, message));
    }

    let context = Context::new();
    let mut files = Files::new(source);
    let translation = llvm::translate(&context, &clang_arguments(source, &options)?, &mut files);
    let notes = files.problems.iter().map(|problem| format!("note: {problem}\n"));
    *report = Report {
        log: translation.log + &notes.collect::<String>(),
        consulted: files.consulted(),
        read_clock: translation.read_clock,
    };
    let Some(mut module) = translation.module else {
        return Err(Error { failure: Failure::InvalidProgram, log: String::new() });
    };

    llvm::keep_inline_definitions(&module);
    if options.flush_denormals {
        llvm::allow_flushing_denormals(&module);
    }
    if options.has_exact_roots() {
        llvm::require_exact_roots(&module);
    }
    finish(&mut module, kind)
}

fn clang_arguments(source: Source, options: &CompileOptions) -> Result<Vec<CString>, Error> {
    let extensions = format!("-cl-ext=-all,+{}", LANGUAGE_EXTENSIONS.join(",+"));
    let first = [&extensions, "-include", PRELUDE, "-I", HEADER_DIRECTORY];
    // Programs written for other runtimes expect the working directory to be searched.
    let last = ["-I", ".", source.name];
    let given = options.for_clang.iter().map(String::as_str);
    let all = CLANG_ARGUMENTS.iter().copied().chain(first).chain(given).chain(last);
    all.map(CString::new).collect::<Result<_, _>>().fail_as(Failure::InvalidOptions)
}

pub fn link(inputs: &[Bytes], options: &[String], kind: ProgramKind) -> Result<Program, Error> {
    // Building a stored binary passes on options that were meant for its source.
    let rebuilds = inputs.len() == 1 && kind == ProgramKind::Executable;
    if !(rebuilds && CompileOptions::parse(options).is_ok()) {
        check_link_options(options, kind)?;
    }
    let context = Context::new();
    let mut linked = Module::new(&context);
    for input in inputs {
        let module = Module::from_bitcode(&context, input).fail_as(Failure::InvalidBinary)?;
        linked.link(module).fail_as(Failure::InvalidProgram)?;
    }
    finish(&mut linked, kind)
}

/// Links what the front ends for PTX and SPIR-V have made.
pub fn from_ir(programs: &[ir::Program], kind: ProgramKind) -> Result<Program, Error> {
    let context = Context::new();
    let mut linked: Option<Module> = None;
    for program in programs {
        let module = Module::new(&context);
        ir::verify(&program.module).fail_as(Failure::InvalidProgram)?;
        llvm::emit_portable(program, &module).fail_as(Failure::InvalidProgram)?;
        module.verify().fail_as(Failure::InvalidProgram)?;
        // Their divisions are exact as well, since only Clang says which need not be.
        llvm::require_exact_roots(&module);
        // Linking drops the variables that no code uses, though the host may ask for them.
        match &mut linked {
            None => linked = Some(module),
            Some(first) => first.link(module).fail_as(Failure::InvalidProgram)?,
        }
    }
    finish(&mut linked.unwrap_or_else(|| Module::new(&context)), kind)
}

fn finish(module: &mut Module, kind: ProgramKind) -> Result<Program, Error> {
    if kind == ProgramKind::Executable {
        llvm::number_functions(module);
    }
    let kernels = llvm::describe_kernels(module).fail_as(Failure::InvalidProgram)?;
    let mut variables = Variables::default();
    if kind == ProgramKind::Executable {
        let diagnostics = llvm::undefined_symbols(module, heddle_builtins::module_defining);
        if !diagnostics.is_empty() {
            let log = diagnostics.join("\n") + "\n";
            return Err(Error { failure: Failure::InvalidProgram, log });
        }
        variables = llvm::place_variables(module).fail_as(Failure::InvalidProgram)?;
    }
    Ok(Program { kind, portable: module.to_bitcode().into(), kernels, variables })
}

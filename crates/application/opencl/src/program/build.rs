//! Building, compiling and linking. Each has ended, and called its callback, when the call returns.

use std::ffi::{CStr, c_char};
use std::sync::Arc;

use heddle_abi::{Failure, Header, ProgramKind};
use heddle_runtime::{self as runtime, BuildError};
use opencl_sys::*;

use super::{Build, Origin, Program, Progress, options};
use crate::context::Context;
use crate::device::Device;
use crate::edge::*;
use crate::lock;

/// A call's error codes.
struct Codes {
    bad_options: cl_int,
    failure: cl_int,
}

const BUILD: Codes =
    Codes { bad_options: CL_INVALID_BUILD_OPTIONS, failure: CL_BUILD_PROGRAM_FAILURE };
const COMPILE: Codes =
    Codes { bad_options: CL_INVALID_COMPILER_OPTIONS, failure: CL_COMPILE_PROGRAM_FAILURE };
const LINK: Codes =
    Codes { bad_options: CL_INVALID_LINKER_OPTIONS, failure: CL_LINK_PROGRAM_FAILURE };

/// Runs `step` with the words of `options`, and records how it went.
fn run(
    program: Handle<Program>,
    options: Option<&CStr>,
    pfn_notify: Option<Callback<OnObject>>,
    codes: Codes,
    step: impl FnOnce(&[String]) -> Result<runtime::Program, BuildError>,
) -> ClResult<()> {
    let options = options.unwrap_or_default();
    program.start(options)?;
    let (progress, outcome) = match words(options).and_then(|words| step(&words)) {
        Ok(built) => (Progress::Built(Arc::new(built)), Ok(())),
        Err(error) => {
            let refusal = codes.refusal(&error).holding(program.share());
            (Progress::Failed { log: error.log }, Err(refusal))
        }
    };
    lock(&program.build).progress = progress;
    if let Some(callback) = pfn_notify {
        callback.call(program.raw());
    }
    outcome
}

fn words(options: &CStr) -> Result<Vec<String>, BuildError> {
    options::split(&options.to_string_lossy()).ok_or_else(|| BuildError {
        failure: Failure::InvalidOptions,
        log: "error: the options have a double quote that is not closed\n".to_owned(),
    })
}

impl Program {
    fn start(&self, options: &CStr) -> ClResult<()> {
        let mut build = lock(&self.build);
        match &build.progress {
            Progress::Running => refuse!(CL_INVALID_OPERATION, "program is already being built"),
            Progress::Built(built) if Arc::strong_count(built) > 1 => {
                refuse!(CL_INVALID_OPERATION, "program still has kernels")
            }
            _ => {}
        }
        *build = Build { options_as_given: options.to_bytes().into(), progress: Progress::Running };
        Ok(())
    }
}

impl Codes {
    fn refusal(&self, error: &BuildError) -> Refusal {
        let code = match error.failure {
            Failure::InvalidOptions => self.bad_options,
            Failure::InvalidBinary if self.failure == BUILD.failure => CL_INVALID_BINARY,
            _ => self.failure,
        };
        let mut lines = error.log.lines();
        let cause = lines.clone().find(|line| line.contains("error")).or(lines.next());
        refusal!(code, "{}", cause.unwrap_or("the build log is empty"))
    }
}

#[cl_entry(clBuildProgram)]
fn build(
    program: Handle<Program>,
    device_list: Handles<Device>,
    options: Option<&CStr>,
    pfn_notify: Option<Callback<OnObject>>,
) -> ClResult<()> {
    program.context.require_devices(device_list)?;
    let device = program.context.device.inner;
    match &program.origin {
        Origin::Source(source) => run(program, options, pfn_notify, BUILD, |words| {
            runtime::Program::compile(device, source, words, Vec::new(), ProgramKind::Executable)
        }),
        Origin::Binary(binary) => run(program, options, pfn_notify, BUILD, |words| {
            runtime::Program::from_binary(device, binary, words)
        }),
        Origin::Link => refuse!(CL_INVALID_OPERATION, "program was made by clLinkProgram"),
    }
}

#[cl_entry(clCompileProgram)]
fn compile(
    program: Handle<Program>,
    device_list: Handles<Device>,
    options: Option<&CStr>,
    input_headers: Handles<Program>,
    header_include_names: List<*const c_char>,
    pfn_notify: Option<Callback<OnObject>>,
) -> ClResult<()> {
    program.context.require_devices(device_list)?;
    require!(
        header_include_names.is_null() == input_headers.is_empty(),
        CL_INVALID_VALUE,
        "header_include_names must be null exactly when there are no input_headers"
    );
    // SAFETY: there is a name for each header.
    let names = unsafe { header_include_names.optional(input_headers.len()) }.unwrap_or_default();
    let mut headers = Vec::new();
    for (index, (header, &name)) in input_headers.iter().zip(names).enumerate() {
        require!(!name.is_null(), CL_INVALID_VALUE, "header_include_names[{index}] is null");
        // SAFETY: a name is a C string.
        let name = unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned();
        let Some(source) = header.source() else {
            refuse!(CL_INVALID_OPERATION, "input_headers[{index}] has no source");
        };
        headers.push(Header { name, source: source.to_vec().into() });
    }
    let Some(source) = program.get().source() else {
        refuse!(CL_INVALID_OPERATION, "program has no source");
    };
    let device = program.context.device.inner;
    run(program, options, pfn_notify, COMPILE, |words| {
        runtime::Program::compile(device, source, words, headers, ProgramKind::Object)
    })
}

#[cl_entry(clLinkProgram)]
fn link(
    context: Handle<Context>,
    device_list: Handles<Device>,
    options: Option<&CStr>,
    input_programs: Handles<Program>,
    pfn_notify: Option<Callback<OnObject>>,
) -> ClResult<Returned> {
    context.require_devices(device_list)?;
    require!(!input_programs.is_empty(), CL_INVALID_VALUE, "input_programs is empty");
    let mut inputs = Vec::new();
    for (index, input) in input_programs.iter().enumerate() {
        let Some(binary) = input.binary().filter(|it| it.kind != ProgramKind::Executable) else {
            refuse!(CL_INVALID_OPERATION, "input_programs[{index}] is not an object or a library");
        };
        inputs.push(binary);
    }

    let program = Program::new(context, Origin::Link);
    let outcome = run(program.handle(), options, None, LINK, |words| {
        let is_library = words.iter().any(|word| word == "-create-library");
        let kind = if is_library { ProgramKind::Library } else { ProgramKind::Executable };
        runtime::Program::link(context.device.inner, &Vec::from_iter(&inputs), words, kind)
    });
    match outcome {
        Err(refusal) if refusal.code() == LINK.bad_options => Err(refusal),
        // A link that could begin gives a program even if it fails, so that its log can be read.
        outcome => {
            let pointer = program.hand_over();
            if let Some(callback) = pfn_notify {
                callback.call(pointer);
            }
            Ok(Returned { pointer, outcome })
        }
    }
}

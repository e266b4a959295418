//! Building, compiling and linking. Each has ended, and called its callback, when the call returns.

use std::ffi::{CStr, c_char};
use std::sync::Arc;

use heddle_abi::{Failure, Header, ProgramKind};
use heddle_runtime::{self as runtime, Binary, BuildError};
use opencl_sys::*;

use super::{Build, Origin, Program, Progress, options};
use crate::context::Context;
use crate::device::{Device, Devices};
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

/// Runs `step` for each of `devices`, given by index, with the words of `options`, and records how it
/// went.
fn run(
    program: Handle<Program>,
    devices: &[usize],
    options: Option<&CStr>,
    pfn_notify: Option<Callback<OnObject>>,
    codes: Codes,
    step: impl Fn(usize, &[String]) -> Result<runtime::Program, BuildError>,
) -> ClResult<()> {
    let options = options.unwrap_or_default();
    program.start(devices, options)?;
    let mut outcome = Ok(());
    for &device in devices {
        let progress = match words(options).and_then(|words| step(device, &words)) {
            Ok(built) => Progress::Built(built),
            Err(error) => {
                outcome = outcome.and(Err(codes.refusal(&error).holding(program.share())));
                Progress::Failed { log: error.log }
            }
        };
        lock(&program.builds)[device].progress = progress;
    }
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
    fn start(&self, devices: &[usize], options: &CStr) -> ClResult<()> {
        let mut builds = lock(&self.builds);
        let is_running = |&device: &usize| matches!(builds[device].progress, Progress::Running);
        require!(
            !devices.iter().any(is_running),
            CL_INVALID_OPERATION,
            "program is already being built"
        );
        require!(
            Arc::strong_count(&self.attached) == 1,
            CL_INVALID_OPERATION,
            "program still has kernels"
        );
        for &device in devices {
            builds[device] =
                Build { options_as_given: options.to_bytes().into(), progress: Progress::Running };
        }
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
    let devices = program.devices.select(device_list)?;
    let inner = |device: usize| program.devices[device].inner;
    match &program.origin {
        Origin::Source(source) => {
            run(program, &devices, options, pfn_notify, BUILD, |device, words| {
                let kind = ProgramKind::Executable;
                runtime::Program::compile(inner(device), source, words, Vec::new(), kind)
            })
        }
        Origin::Spirv(spirv) => {
            run(program, &devices, options, pfn_notify, BUILD, |device, words| {
                spirv.compile(inner(device), words, ProgramKind::Executable)
            })
        }
        Origin::Binary(binaries) => {
            run(program, &devices, options, pfn_notify, BUILD, |device, words| {
                runtime::Program::from_binary(inner(device), &binaries[device], words)
            })
        }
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
    let devices = program.devices.select(device_list)?;
    if let Origin::Spirv(spirv) = &program.origin {
        // The specification has the headers ignored.
        return run(program, &devices, options, pfn_notify, COMPILE, |device, words| {
            spirv.compile(program.devices[device].inner, words, ProgramKind::Object)
        });
    }
    require!(
        header_include_names.is_null() == input_headers.is_empty(),
        CL_INVALID_VALUE,
        "header_include_names must be null exactly when there are no input_headers"
    );
    // SAFETY: there is a name for each header.
    let names = unsafe { header_include_names.optional(input_headers.len()) }.unwrap_or_default();
    let mut headers = Vec::new();
    for (index, (header, &name)) in input_headers.iter().zip(names).enumerate() {
        program.context.require_same(&header.context, "a program of input_headers")?;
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
    run(program, &devices, options, pfn_notify, COMPILE, |device, words| {
        let device = program.devices[device].inner;
        runtime::Program::compile(device, source, words, headers.clone(), ProgramKind::Object)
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
    context.devices.select(device_list)?;
    require!(!input_programs.is_empty(), CL_INVALID_VALUE, "input_programs is empty");
    for input in input_programs {
        context.require_same(&input.context, "a program of input_programs")?;
    }
    let devices = Devices::new(device_list).unwrap_or_else(|| context.devices.clone());
    let inputs = devices.iter().map(|device| link_inputs(input_programs, device.handle()));
    let inputs = inputs.collect::<ClResult<Vec<_>>>()?;
    let linked = Vec::from_iter((0..devices.len()).filter(|&device| !inputs[device].is_empty()));
    require!(!linked.is_empty(), CL_INVALID_OPERATION, "input_programs has no object or library");

    let program = Program::on(context, devices, Origin::Link);
    let outcome = run(program.handle(), &linked, options, None, LINK, |device, words| {
        let is_library = words.iter().any(|word| word == "-create-library");
        let kind = if is_library { ProgramKind::Library } else { ProgramKind::Executable };
        let inputs = Vec::from_iter(&inputs[device]);
        runtime::Program::link(program.devices[device].inner, &inputs, words, kind)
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

/// What each program has compiled for `device`. Either all have something, or none has.
fn link_inputs(programs: Handles<Program>, device: Handle<Device>) -> ClResult<Vec<Binary>> {
    let compiled = |program: &Handle<Program>| {
        let binary = program.binary(program.devices.index_of(device).ok()?);
        binary.filter(|binary| binary.kind != ProgramKind::Executable)
    };
    let inputs = Vec::from_iter(programs.iter().map(compiled));
    if let Some(index) = inputs.iter().position(Option::is_none) {
        require!(
            inputs.iter().all(Option::is_none),
            CL_INVALID_OPERATION,
            "input_programs[{index}] is not an object or a library"
        );
    }
    Ok(inputs.into_iter().flatten().collect())
}

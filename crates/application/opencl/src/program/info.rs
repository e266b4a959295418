//! Queries of programs.

use heddle_abi::ProgramKind;
use opencl_sys::*;

use super::{Origin, Program, Progress};
use crate::device::Device;
use crate::edge::*;
use crate::lock;

#[cl_entry(clGetProgramInfo)]
fn info(program: Handle<Program>, param_name: cl_program_info, out: InfoOut) -> ClResult<()> {
    let encode = |device| program.binary(device).map(|binary| binary.encode()).unwrap_or_default();
    let encoded = || Vec::from_iter((0..program.devices.len()).map(encode));
    match param_name {
        CL_PROGRAM_REFERENCE_COUNT => out.put(program.reference_count()),
        CL_PROGRAM_CONTEXT => out.put(program.context.raw()),
        CL_PROGRAM_NUM_DEVICES => out.put(program.devices.len() as cl_uint),
        CL_PROGRAM_DEVICES => out.put_slice(&program.devices.raw()),
        CL_PROGRAM_SOURCE => out.put_text(program.source().unwrap_or_default()),
        CL_PROGRAM_IL => out.put_slice(match &program.origin {
            Origin::Spirv(spirv) => &spirv.module[..],
            _ => &[],
        }),
        CL_PROGRAM_BINARY_SIZES => out.put_slice(&Vec::from_iter(encoded().iter().map(Vec::len))),
        // SAFETY: the application passes buffers of the sizes that the query above gave.
        CL_PROGRAM_BINARIES => unsafe { out.put_through_pointers(&encoded()) },
        CL_PROGRAM_NUM_KERNELS => out.put(program.executables()?.first().kernels().len()),
        CL_PROGRAM_KERNEL_NAMES => {
            let executables = program.executables()?;
            let names =
                executables.first().kernels().iter().map(|kernel| &*kernel.description().name);
            out.put_text(Vec::from_iter(names).join(";"))
        }
        CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => {
            program.executables()?;
            out.put_bool(false)
        }
        _ => unknown_query(param_name),
    }
}

#[cl_entry(clGetProgramBuildInfo)]
fn build_info(
    program: Handle<Program>,
    device: Handle<Device>,
    param_name: cl_program_build_info,
    out: InfoOut,
) -> ClResult<()> {
    let device = program.build_serving(device)?;
    match param_name {
        CL_PROGRAM_BUILD_STATUS => out.put(match lock(&program.builds)[device].progress {
            Progress::NotStarted => CL_BUILD_NONE,
            Progress::Running => CL_BUILD_IN_PROGRESS,
            Progress::Failed { .. } => CL_BUILD_ERROR,
            Progress::Built(_) => CL_BUILD_SUCCESS,
        }),
        CL_PROGRAM_BUILD_OPTIONS => out.put_text(&lock(&program.builds)[device].options_as_given),
        CL_PROGRAM_BUILD_LOG => out.put_text(match &lock(&program.builds)[device].progress {
            Progress::NotStarted | Progress::Running => "",
            Progress::Failed { log } => log,
            Progress::Built(built) => built.log(),
        }),
        CL_PROGRAM_BINARY_TYPE => out.put(match program.binary(device).map(|binary| binary.kind) {
            None => CL_PROGRAM_BINARY_TYPE_NONE,
            Some(ProgramKind::Object) => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            Some(ProgramKind::Library) => CL_PROGRAM_BINARY_TYPE_LIBRARY,
            Some(ProgramKind::Executable) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
        }),
        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => {
            out.put(match &lock(&program.builds)[device].progress {
                Progress::Built(built) => built.variables().map_or(0, |block| block.size()),
                _ => 0,
            })
        }
        _ => unknown_query(param_name),
    }
}

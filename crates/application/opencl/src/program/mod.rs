//! Programs. Each of a program's devices has a build of its own.

pub mod build;
pub mod info;
mod options;
pub mod spirv;

use std::ffi::{CStr, c_char};
use std::sync::{Arc, Mutex};

use heddle_abi::ProgramKind;
use heddle_runtime::{self as runtime, Binary};
use opencl_sys::*;

use crate::context::Context;
use crate::device::{Device, Devices};
use crate::edge::*;
use crate::lock;

pub struct Program {
    origin: Origin,
    pub devices: Devices,
    /// One for each device.
    builds: Mutex<Box<[Build]>>,
    /// The other holders are the program's kernels.
    attached: Arc<()>,
    pub context: Shared<Context>,
}

enum Origin {
    Source(Vec<u8>),
    Spirv(spirv::Spirv),
    /// One for each device.
    Binary(Vec<Binary>),
    Link,
}

/// The latest build, compilation or link.
#[derive(Default)]
struct Build {
    options_as_given: Vec<u8>,
    progress: Progress,
}

#[derive(Default)]
enum Progress {
    #[default]
    NotStarted,
    Running,
    Failed {
        log: String,
    },
    Built(runtime::Program),
}

/// What a program has built. It cannot be built again while this is held.
#[derive(Clone)]
pub struct Executables {
    /// The devices that have one, of which there is at least one.
    pub built: Vec<(Shared<Device>, runtime::Program)>,
    _attached: Arc<()>,
}

impl Executables {
    pub fn first(&self) -> &runtime::Program {
        &self.built[0].1
    }
}

impl Kind for Program {
    const TAG: [u8; 4] = *b"prog";
    const NOUN: &str = "a program";
    const INVALID: cl_int = CL_INVALID_PROGRAM;

    fn context(this: Handle<Self>) -> Option<Handle<Context>> {
        Some(this.get().context.handle())
    }
}

reference_counted!(program: Program, clRetainProgram, clReleaseProgram);

impl Program {
    fn new(context: Handle<Context>, origin: Origin) -> Shared<Self> {
        Self::on(context, context.devices.clone(), origin)
    }

    fn on(context: Handle<Context>, devices: Devices, origin: Origin) -> Shared<Self> {
        let builds = Mutex::new(devices.iter().map(|_| Build::default()).collect());
        let (attached, context) = (Arc::default(), context.share());
        Shared::new(Self { origin, devices, builds, attached, context })
    }

    pub fn source(&self) -> Option<&[u8]> {
        match &self.origin {
            Origin::Source(source) => Some(source),
            Origin::Spirv(_) | Origin::Binary(_) | Origin::Link => None,
        }
    }

    /// The index of the build that `device` uses: its own, or else that of a device it is a part of.
    fn build_serving(&self, device: Handle<Device>) -> ClResult<usize> {
        let (own, builds) = (self.devices.index_of(device)?, lock(&self.builds));
        let index = |whole: &Device| self.devices.iter().position(|it| std::ptr::eq(&**it, whole));
        let has_begun = |&index: &usize| !matches!(builds[index].progress, Progress::NotStarted);
        Ok(device.lineage().filter_map(index).find(has_begun).unwrap_or(own))
    }

    /// What was last built for a device, or else the binary that the program was made from.
    fn binary(&self, device: usize) -> Option<Binary> {
        match (&lock(&self.builds)[device].progress, &self.origin) {
            (Progress::Built(built), _) => Some(built.binary().clone()),
            (_, Origin::Binary(binaries)) => Some(binaries[device].clone()),
            _ => None,
        }
    }

    pub fn executables(&self) -> ClResult<Executables> {
        let builds = lock(&self.builds);
        let executable = |(device, build): (&Shared<Device>, &Build)| match &build.progress {
            Progress::Built(built) if built.binary().kind == ProgramKind::Executable => {
                Some((device.clone(), built.clone()))
            }
            _ => None,
        };
        let built: Vec<_> = self.devices.iter().zip(&*builds).filter_map(executable).collect();
        require!(
            !built.is_empty(),
            CL_INVALID_PROGRAM_EXECUTABLE,
            "program is not a built executable"
        );
        Ok(Executables { built, _attached: Arc::clone(&self.attached) })
    }
}

#[cl_entry(clCreateProgramWithSource)]
fn create_with_source(
    context: Handle<Context>,
    count: cl_uint,
    strings: List<*const c_char>,
    lengths: List<usize>,
) -> ClResult<Shared<Program>> {
    require!(count > 0, CL_INVALID_VALUE, "count is 0");
    let count = count as usize;
    // SAFETY: both arrays have `count` entries.
    let (strings, lengths) = unsafe { (strings.first(count)?, lengths.optional(count)) };
    let mut source = Vec::new();
    for (index, &string) in strings.iter().enumerate() {
        require!(!string.is_null(), CL_INVALID_VALUE, "strings[{index}] is null");
        // SAFETY: a string has its length, or ends in a zero if that is 0 or not given.
        source.extend_from_slice(unsafe {
            match lengths.map_or(0, |lengths| lengths[index]) {
                0 => CStr::from_ptr(string).to_bytes(),
                length => std::slice::from_raw_parts(string.cast(), length),
            }
        });
    }
    // Lengths often count the terminator. The specification strips those from the source.
    source.retain(|&byte| byte != 0);
    Ok(Program::new(context, Origin::Source(source)))
}

#[cl_entry(clCreateProgramWithBinary)]
fn create_with_binary(
    context: Handle<Context>,
    device_list: Handles<Device>,
    lengths: List<usize>,
    binaries: List<*const u8>,
    binary_status: Out<cl_int>,
) -> ClResult<Shared<Program>> {
    context.devices.select(device_list)?;
    let Some(devices) = Devices::new(device_list) else {
        refuse!(CL_INVALID_VALUE, "device_list is empty")
    };
    let count = device_list.len();
    // SAFETY: both arrays have an entry for each device.
    let (lengths, binaries) = unsafe { (lengths.first(count)?, binaries.first(count)?) };
    let decode = |index: usize| {
        let (start, length) = (binaries[index], lengths[index]);
        require!(!start.is_null() && length > 0, CL_INVALID_VALUE, "binaries[{index}] is empty");
        // SAFETY: a binary has its length.
        Binary::decode(unsafe { std::slice::from_raw_parts(start, length) })
            .map_err(|error| refusal!(CL_INVALID_BINARY, "binaries[{index}]: {error}"))
    };
    let decoded: Vec<_> = (0..count).map(decode).collect();
    for (index, binary) in decoded.iter().enumerate() {
        let status = binary.as_ref().map_or_else(Refusal::code, |_| CL_SUCCESS);
        // SAFETY: the array has an entry for each device.
        unsafe { binary_status.entry(index) }.set(status);
    }
    let mut binaries = Vec::new();
    for (&device, binary) in device_list.iter().zip(decoded) {
        let binary = binary?;
        // A device that is listed twice takes its first binary.
        if devices.index_of(device)? == binaries.len() {
            binaries.push(binary);
        }
    }
    Ok(Program::on(context, devices, Origin::Binary(binaries)))
}

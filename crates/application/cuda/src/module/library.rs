//! Libraries: programs that belong to no context, and become a module in each that uses them.

use std::borrow::Cow;
use std::ffi::{c_char, c_void};
use std::sync::{Arc, Mutex};

use heddle_abi::ProgramKind;
use heddle_runtime::{self as runtime, Program};

use super::image::{self, Texts};
use super::options::Reports;
use super::{Module, Places, build, put_all};
use crate::context::{Context, check_cache_preference};
use crate::device::Ordinal;
use crate::edge::sys::CUlibraryOption::CU_LIBRARY_NUM_OPTIONS;
use crate::edge::*;
use crate::function::{Entry, Function, Tuning};
use crate::{driver, lock};

/// As with NVIDIA's driver, a bad image loads, and its error comes with each use.
pub struct Library(CuResult<Contents>);

kind!(Library, "library");

struct Contents {
    texts: Texts<'static>,
    kernels: Vec<Arc<Kernel>>,
    places: Places,
    instances: Mutex<Instances>,
}

struct Instances {
    /// The build that showed the image to be good. The first module takes it.
    unused: Option<Program>,
    modules: Vec<Handle<Module>>,
}

/// A kernel of a library, in whichever context.
pub struct Kernel {
    handle: Handle<Kernel>,
    library: Handle<Library>,
    index: usize,
    pub entry: Entry,
    pub(super) tuning: Arc<Tuning>,
}

kind!(Kernel, "kernel");

impl Library {
    fn contents(&self) -> CuResult<&Contents> {
        self.0.as_ref().map_err(Refusal::clone)
    }

    fn module_in(&self, context: &'static Context) -> CuResult<Arc<Module>> {
        let contents = self.contents()?;
        let Instances { unused, modules } = &mut *lock(&contents.instances);
        let mut living = modules.iter().filter_map(|module| module.find());
        if let Some(module) = living.find(|module| module.context == context) {
            return Ok(module);
        }
        let build_again = || build(context.device, &contents.texts, ProgramKind::Executable);
        let program = unused.take().map_or_else(build_again, Ok)?;
        let module = Module::load(context, program, Some(&contents.kernels))?;
        modules.retain(|module| module.find().is_some());
        modules.push(module.handle);
        Ok(module)
    }
}

impl Contents {
    fn new(library: Handle<Library>, texts: Texts, program: Program) -> Self {
        let kernel = |(index, inner): (usize, &runtime::Kernel)| {
            let (handle, entry) = (Handle::reserve(), Entry::new(inner.clone()));
            let tuning = Arc::new(Tuning::new(None));
            let kernel = Arc::new(Kernel { handle, library, index, entry, tuning });
            handle.bind(kernel.clone());
            kernel
        };
        Self {
            texts: texts.into_iter().map(|text| Cow::Owned(text.into_owned())).collect(),
            kernels: program.kernels().iter().enumerate().map(kernel).collect(),
            places: Places::of(&program),
            instances: Mutex::new(Instances { unused: Some(program), modules: Vec::new() }),
        }
    }
}

impl Kernel {
    pub fn function_in(&self, context: &'static Context) -> CuResult<Handle<Function>> {
        Ok(self.library.get()?.module_in(context)?.functions[self.index])
    }
}

fn load_image(library: Out<Handle<Library>>, image: &[u8], mut reports: Reports) -> CuResult<()> {
    let device = driver::ready()?;
    library.put_with(|| {
        let handle = Handle::reserve();
        let built = reports.follow(|| {
            let texts = image::texts(image)?;
            Ok((build(device, &texts, ProgramKind::Executable)?, texts))
        });
        let contents = built.map(|(program, texts)| {
            reports.remark(program.log());
            Contents::new(handle, texts, program)
        });
        Ok(handle.bind(Arc::new(Library(contents))))
    })
}

/// Checks both lists of options. None of a library's own has any effect.
///
/// # Safety
/// Each list has as many entries as its count says.
unsafe fn read_options(
    (jit_count, jit_options, jit_values): (u32, &In<u32>, &In<*mut c_void>),
    (count, options): (u32, &In<u32>),
) -> CuResult<Reports> {
    driver::ready_on_this_thread()?;
    for index in 0..count as usize {
        // SAFETY: the caller's promise.
        let option = unsafe { options.at(index) }.get()?;
        require!(option < CU_LIBRARY_NUM_OPTIONS as u32, "{option} is no option of a library");
    }
    // SAFETY: the caller's promise.
    unsafe { Reports::of(jit_count, jit_options, jit_values) }
}

#[cu_entry(cuLibraryLoadData)]
fn load(
    library: Out<Handle<Library>>,
    image: Untyped,
    jit_options: In<u32>,
    jit_values: In<*mut c_void>,
    jit_count: u32,
    options: In<u32>,
    _values: Untyped,
    count: u32,
) -> CuResult<()> {
    // SAFETY: each list has as many entries as its count says.
    let reports =
        unsafe { read_options((jit_count, &jit_options, &jit_values), (count, &options)) }?;
    load_image(library, image::in_memory(&image)?, reports)
}

#[cu_entry(cuLibraryLoadFromFile)]
fn load_file(
    library: Out<Handle<Library>>,
    path: In<c_char>,
    jit_options: In<u32>,
    jit_values: In<*mut c_void>,
    jit_count: u32,
    options: In<u32>,
    _values: Untyped,
    count: u32,
) -> CuResult<()> {
    // SAFETY: each list has as many entries as its count says.
    let reports =
        unsafe { read_options((jit_count, &jit_options, &jit_values), (count, &options)) }?;
    load_image(library, &image::in_file(path.path()?)?, reports)
}

#[cu_entry(cuLibraryUnload)]
fn unload(library: Handle<Library>) -> CuResult<()> {
    if let Ok(contents) = library.remove()?.contents() {
        contents.kernels.iter().for_each(|kernel| _ = kernel.handle.remove());
        let modules = std::mem::take(&mut lock(&contents.instances).modules);
        modules.iter().flat_map(|module| module.remove()).for_each(|module| module.dismantle());
    }
    Ok(())
}

#[cu_entry(cuLibraryGetKernel)]
fn kernel(kernel: Out<Handle<Kernel>>, library: Handle<Library>, name: In<c_char>) -> CuResult<()> {
    let library = library.get()?;
    let contents = library.contents()?;
    kernel.put_with(|| Ok(contents.kernels[contents.places.find(&name)?].handle))
}

#[cu_entry(cuLibraryGetKernelCount)]
fn kernel_count(count: Out<u32>, library: Handle<Library>) -> CuResult<()> {
    count.put(library.get()?.contents()?.kernels.len() as u32)
}

#[cu_entry(cuLibraryEnumerateKernels)]
fn kernels(list: Out<Handle<Kernel>>, room: u32, library: Handle<Library>) -> CuResult<()> {
    let library = library.get()?;
    // SAFETY: the application says how much room there is.
    unsafe { put_all(list, room, library.contents()?.kernels.iter().map(|kernel| kernel.handle)) }
}

#[cu_entry(cuLibraryGetModule)]
fn module(module: Out<Handle<Module>>, library: Handle<Library>) -> CuResult<()> {
    module.put(library.get()?.module_in(Context::current()?)?.handle)
}

#[cu_entry(cuLibraryGetGlobal, cuLibraryGetManaged)]
fn variable(
    address: Out<u64>,
    size: Out<usize>,
    library: Handle<Library>,
    name: In<c_char>,
) -> CuResult<()> {
    library.get()?.module_in(Context::current()?)?.variable(address, size, name)
}

#[cu_entry(cuKernelGetFunction)]
fn function(function: Out<Handle<Function>>, kernel: Handle<Kernel>) -> CuResult<()> {
    function.put(kernel.get()?.function_in(Context::current()?)?)
}

#[cu_entry(cuKernelGetLibrary)]
fn library(library: Out<Handle<Library>>, kernel: Handle<Kernel>) -> CuResult<()> {
    library.put(kernel.get()?.library)
}

#[cu_entry(cuKernelGetName)]
fn name(name: Out<*const c_char>, kernel: Handle<Kernel>) -> CuResult<()> {
    require!(!kernel.is_null(), "the kernel is null");
    name.put(kernel.get()?.entry.name.as_ptr())
}

#[cu_entry(cuKernelGetParamInfo)]
fn parameter(
    kernel: Handle<Kernel>,
    index: usize,
    offset: Out<usize>,
    size: Out<usize>,
) -> CuResult<()> {
    Context::current().and(kernel.get())?.entry.describe_parameter(index, offset, size)
}

#[cu_entry(cuKernelGetAttribute)]
fn attribute(
    value: Out<i32>,
    attribute: u32,
    kernel: Handle<Kernel>,
    device: Ordinal,
) -> CuResult<()> {
    let kernel = device.get().and(kernel.get())?;
    value.put(kernel.tuning.attribute(&kernel.entry, attribute)?)
}

#[cu_entry(cuKernelSetAttribute)]
fn set_attribute(
    attribute: u32,
    value: i32,
    kernel: Handle<Kernel>,
    device: Ordinal,
) -> CuResult<()> {
    let kernel = device.get().and(kernel.get())?;
    kernel.tuning.set_attribute(&kernel.entry, attribute, value)
}

#[cu_entry(cuKernelSetCacheConfig)]
fn set_cache_preference(kernel: Handle<Kernel>, preference: u32, device: Ordinal) -> CuResult<()> {
    device.get().and(kernel.get()).and(check_cache_preference(preference))
}

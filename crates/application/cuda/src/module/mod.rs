//! Modules: programs that are loaded in a context, with their functions and variables.

mod image;
mod library;
mod link;
mod options;

use std::collections::HashMap;
use std::ffi::{c_char, c_void};
use std::sync::Arc;

use heddle_abi::ProgramKind;
use heddle_runtime::{Device, Program};

use self::image::Texts;
pub use self::library::Kernel;
use self::options::Reports;
use crate::context::Context;
use crate::driver;
use crate::edge::sys::CUmoduleLoadingMode::{self, CU_MODULE_LAZY_LOADING};
use crate::edge::*;
use crate::function::{Function, Tuning};
use crate::memory::{self, Allocation};

pub struct Module {
    handle: Handle<Module>,
    context: &'static Context,
    program: Program,
    /// In the order of the program's kernels.
    functions: Vec<Handle<Function>>,
    places: Places,
    /// Then only its library can unload it.
    is_of_library: bool,
}

kind!(Module, "module");

/// Where each of a program's kernels is among them.
struct Places(HashMap<Box<[u8]>, usize>);

impl Places {
    fn of(program: &Program) -> Self {
        let names = program.kernels().iter().map(|kernel| kernel.description().name.as_bytes());
        Self(names.map(Box::from).zip(0..).collect())
    }

    fn find(&self, name: &In<c_char>) -> CuResult<usize> {
        let name = name.text()?;
        self.0.get(name).copied().ok_or_else(|| {
            refusal!(CUDA_ERROR_NOT_FOUND, "there is no kernel {}", name.escape_ascii())
        })
    }
}

fn build(device: &'static dyn Device, texts: &Texts, kind: ProgramKind) -> CuResult<Program> {
    let texts: Vec<_> = texts.iter().map(AsRef::as_ref).collect();
    Ok(Program::from_ptx(device, &texts, kind)?)
}

impl Module {
    /// The functions of a library's module start with the tunings of its `kernels`.
    fn load(
        context: &'static Context,
        program: Program,
        kernels: Option<&[Arc<Kernel>]>,
    ) -> CuResult<Arc<Self>> {
        for variable in variables(&program) {
            Allocation::add_variable(variable, context)?;
        }
        let handle = Handle::reserve();
        let functions = program.kernels().iter().enumerate().map(|(index, kernel)| {
            let tuning = Tuning::new(kernels.map(|kernels| kernels[index].tuning.clone()));
            Handle::new(Function::new(context, handle, kernel.clone(), tuning))
        });
        let (functions, places) = (functions.collect(), Places::of(&program));
        let is_of_library = kernels.is_some();
        let module = Arc::new(Self { handle, context, program, functions, places, is_of_library });
        handle.bind(module.clone());
        Ok(module)
    }

    fn usable(handle: Handle<Self>) -> CuResult<Arc<Self>> {
        let module = handle.get()?;
        module.context.usable()?;
        Ok(module)
    }

    /// Ends the handles and addresses that lead into a module whose own handle has ended.
    fn dismantle(&self) {
        self.functions.iter().for_each(|function| _ = function.remove());
        variables(&self.program).for_each(|it| memory::free_variable(it.address()));
    }

    fn variable(&self, address: Out<u64>, size: Out<usize>, name: In<c_char>) -> CuResult<()> {
        require!(!(address.is_null() && size.is_null()), "neither address nor size is asked for");
        let name = String::from_utf8_lossy(name.text()?);
        require!(!self.places.0.contains_key(name.as_bytes()), "{name} is a kernel");
        let Some(variable) = self.program.variable(&name) else {
            refuse!(CUDA_ERROR_NOT_FOUND, "there is no variable {name}");
        };
        address.offer(variable.address());
        size.offer(variable.size());
        Ok(())
    }
}

/// Those that have an address of their own.
fn variables(program: &Program) -> impl Iterator<Item = heddle_runtime::Memory> {
    let all = program.variable_names().filter_map(|name| program.variable(name));
    all.filter(|variable| variable.size() > 0)
}

pub fn unload_all_of(context: &Context) {
    let modules = Module::registry().remove_where(|module| module.context == context);
    modules.iter().for_each(|module| module.dismantle());
}

/// Writes as many of the handles as there is room for.
///
/// # Safety
/// The list has `room` entries.
unsafe fn put_all<T>(list: Out<T>, room: u32, handles: impl Iterator<Item = T>) -> CuResult<()> {
    list.address()?;
    for (index, handle) in handles.take(room as usize).enumerate() {
        // SAFETY: the caller's promise.
        unsafe { list.at(index) }.offer(handle);
    }
    Ok(())
}

fn load_image(module: Out<Handle<Module>>, image: &[u8], mut reports: Reports) -> CuResult<()> {
    let context = Context::current()?;
    module.put_with(|| {
        let program = reports
            .follow(|| build(context.device, &image::texts(image)?, ProgramKind::Executable))?;
        reports.remark(program.log());
        Ok(Module::load(context, program, None)?.handle)
    })
}

#[cu_entry(cuModuleLoad)]
fn load_file(module: Out<Handle<Module>>, path: In<c_char>) -> CuResult<()> {
    Context::current()?;
    load_image(module, &image::in_file(path.path()?)?, Reports::default())
}

#[cu_entry(cuModuleLoadData, cuModuleLoadFatBinary)]
fn load(module: Out<Handle<Module>>, image: Untyped) -> CuResult<()> {
    Context::current()?;
    load_image(module, image::in_memory(&image)?, Reports::default())
}

#[cu_entry(cuModuleLoadDataEx)]
fn load_with_options(
    module: Out<Handle<Module>>,
    image: Untyped,
    count: u32,
    options: In<u32>,
    values: In<*mut c_void>,
) -> CuResult<()> {
    Context::current()?;
    // SAFETY: both lists have `count` entries.
    let reports = unsafe { Reports::of(count, &options, &values) }?;
    load_image(module, image::in_memory(&image)?, reports)
}

#[cu_entry(cuModuleUnload)]
fn unload(handle: Handle<Module>) -> CuResult<()> {
    let module = driver::ready_on_this_thread().and(Module::usable(handle))?;
    require!(!module.is_of_library, CUDA_ERROR_NOT_PERMITTED, "the module is a library's");
    module.context.synchronize()?;
    handle.remove()?.dismantle();
    Ok(())
}

/// Native code is made at a kernel's first launch.
#[cu_entry(cuModuleGetLoadingMode)]
fn loading_mode(mode: Out<CUmoduleLoadingMode>) -> CuResult<()> {
    driver::ready()?;
    mode.put(CU_MODULE_LAZY_LOADING)
}

#[cu_entry(cuModuleGetFunction)]
fn function(
    function: Out<Handle<Function>>,
    module: Handle<Module>,
    name: In<c_char>,
) -> CuResult<()> {
    let module = Module::usable(module)?;
    function.put_with(|| Ok(module.functions[module.places.find(&name)?]))
}

#[cu_entry(cuModuleGetFunctionCount)]
fn function_count(count: Out<u32>, module: Handle<Module>) -> CuResult<()> {
    count.put(Module::usable(module)?.functions.len() as u32)
}

#[cu_entry(cuModuleEnumerateFunctions)]
fn functions(list: Out<Handle<Function>>, room: u32, module: Handle<Module>) -> CuResult<()> {
    // SAFETY: the application says how much room there is.
    unsafe { put_all(list, room, Module::usable(module)?.functions.iter().copied()) }
}

#[cu_entry(cuModuleGetGlobal_v2)]
fn variable(
    address: Out<u64>,
    size: Out<usize>,
    module: Handle<Module>,
    name: In<c_char>,
) -> CuResult<()> {
    Module::usable(module)?.variable(address, size, name)
}

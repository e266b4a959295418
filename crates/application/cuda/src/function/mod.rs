//! Functions: the kernels of a module.

mod attributes;
mod launch;
mod occupancy;
mod stateful;

use std::ffi::{CString, c_char};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

pub use attributes::Tuning;
use heddle_abi::{self as abi, Argument};
use heddle_runtime as runtime;

use self::stateful::NextLaunch;
use crate::context::{Context, check_bank_size, check_cache_preference};
use crate::device::MAX_BLOCK_THREADS;
use crate::driver;
use crate::edge::sys::CUfunctionLoadingState::{self, CU_FUNCTION_LOADING_STATE_LOADED};
use crate::edge::*;
use crate::module::{Kernel, Module};

/// A kernel of PTX. After its own parameters come two more arguments: the size of its dynamic
/// shared memory, and the block that holds both its static and its dynamic shared memory.
pub struct Entry {
    pub name: CString,
    inner: runtime::Kernel,
}

impl Entry {
    pub fn new(inner: runtime::Kernel) -> Self {
        Self { name: CString::new(&*inner.description().name).unwrap_or_default(), inner }
    }

    #[inline]
    fn description(&self) -> &abi::Kernel {
        self.inner.description()
    }

    /// Its own parameters, and the argument for the size of its dynamic shared memory.
    #[inline]
    fn arguments(&self) -> (&[Argument], &Argument) {
        let [parameters @ .., dynamic_bytes, _shared] = &self.description().arguments[..] else {
            unreachable!("a kernel of PTX has two arguments for its shared memory")
        };
        (parameters, dynamic_bytes)
    }

    fn static_shared_bytes(&self) -> u32 {
        self.description().static_shared_bytes
    }

    fn max_block_threads(&self) -> u32 {
        self.description().max_group_items.unwrap_or(u32::MAX).min(MAX_BLOCK_THREADS)
    }

    pub fn describe_parameter(
        &self,
        index: usize,
        offset: Out<usize>,
        size: Out<usize>,
    ) -> CuResult<()> {
        let Some(parameter) = self.arguments().0.get(index) else {
            refuse!(CUDA_ERROR_INVALID_VALUE, "kernel {:?} has no parameter {index}", self.name);
        };
        offset.put(parameter.offset as usize)?;
        size.offer(parameter.size as usize);
        Ok(())
    }
}

pub struct Function {
    context: &'static Context,
    module: Handle<Module>,
    entry: Entry,
    tuning: Tuning,
    /// A hash of the arguments of its last launch, if it has loops.
    last_arguments: AtomicU64,
    next_launch: Mutex<NextLaunch>,
}

kind!(Function, "function");

impl Function {
    pub fn new(
        context: &'static Context,
        module: Handle<Module>,
        kernel: runtime::Kernel,
        tuning: Tuning,
    ) -> Self {
        let (last_arguments, next_launch) = Default::default();
        Self { context, module, entry: Entry::new(kernel), tuning, last_arguments, next_launch }
    }

    fn usable(handle: Handle<Self>) -> CuResult<Arc<Self>> {
        let function = driver::ready_on_this_thread().and(handle.get())?;
        function.context.usable()?;
        Ok(function)
    }

    /// Some calls also take a library's kernel, for its function in a context.
    #[inline]
    fn or_kernel_in(
        handle: Handle<Self>,
        context: impl FnOnce() -> CuResult<&'static Context>,
    ) -> CuResult<Arc<Self>> {
        if let Some(function) = handle.find() {
            return Ok(function);
        }
        match Handle::<Kernel>::from_number(handle.number()).find() {
            Some(kernel) => kernel.function_in(context()?)?.get(),
            None => handle.get(),
        }
    }
}

#[cu_entry(cuFuncGetName)]
fn name(name: Out<*const c_char>, function: Handle<Function>) -> CuResult<()> {
    name.put(Function::usable(function)?.entry.name.as_ptr())
}

#[cu_entry(cuFuncGetModule)]
fn module(module: Out<Handle<Module>>, function: Handle<Function>) -> CuResult<()> {
    module.put(Function::usable(function)?.module)
}

#[cu_entry(cuFuncGetParamInfo)]
fn parameter(
    function: Handle<Function>,
    index: usize,
    offset: Out<usize>,
    size: Out<usize>,
) -> CuResult<()> {
    Function::usable(function)?.entry.describe_parameter(index, offset, size)
}

#[cu_entry(cuFuncLoad)]
fn load(function: Handle<Function>) -> CuResult<()> {
    Function::usable(function).map(drop)
}

#[cu_entry(cuFuncIsLoaded)]
fn is_loaded(state: Out<CUfunctionLoadingState>, function: Handle<Function>) -> CuResult<()> {
    load(function)?;
    state.put(CU_FUNCTION_LOADING_STATE_LOADED)
}

#[cu_entry(cuFuncSetCacheConfig)]
fn set_cache_preference(function: Handle<Function>, preference: u32) -> CuResult<()> {
    load(function).and(check_cache_preference(preference))
}

#[cu_entry(cuFuncSetSharedMemConfig)]
fn set_bank_size(function: Handle<Function>, size: u32) -> CuResult<()> {
    load(function).and(check_bank_size(size))
}

//! One variant of a kernel, as the driver has compiled and loaded it.

use std::ffi::{CStr, CString};
use std::sync::Arc;

use heddle_abi::{ArgumentKind, Failure, Kernel, Ptx};
use heddle_runtime::{BuildError, Error};

use crate::Gpu;
use crate::context::Context;
use crate::driver::sys::CUfunction_attribute::*;
use crate::driver::sys::CUjit_option::*;
use crate::driver::{Handle, call};

const LOG_BYTES: usize = 8 << 10;

pub(super) struct Code {
    pub(super) entry: Arc<Entry>,
    pub(super) name: String,
    pub(super) dynamic_bytes: u64,
    /// The most dynamic shared memory that a launch can have.
    pub(super) dynamic_limit: u64,
    pub(super) prints: bool,
}

/// The function that the GPU starts.
pub(super) struct Entry {
    _module: Module,
    pub(super) function: Handle,
    /// Where the argument block has the addresses that are parameters of their own too.
    pub(super) buffers: Box<[usize]>,
}

struct Module(&'static Context, Handle);

impl Code {
    pub(super) fn load(gpu: &Gpu, ptx: Ptx, kernel: &Kernel) -> Result<Self, Error> {
        let context = gpu.context()?;
        let driver = context.enter()?;
        let [text, entry] =
            [ptx.text, ptx.entry].map(|text| CString::new(text).unwrap_or_default());
        let (mut module, mut log) = (Handle::default(), vec![0_u8; LOG_BYTES + 1]);
        let options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = [log.as_mut_ptr().expose_provenance(), LOG_BYTES];
        // SAFETY: the text ends in a zero, and there is a value for each option.
        unsafe {
            call!(
                driver,
                cuModuleLoadDataEx(
                    &mut module,
                    text.as_ptr(),
                    2,
                    options.as_ptr(),
                    values.as_mut_ptr()
                )
            )
        }
        .map_err(|error| match CStr::from_bytes_until_nul(&log) {
            Ok(log) if !log.is_empty() => {
                let log = format!("{error}\n{}", log.to_string_lossy());
                BuildError { failure: Failure::Compiler, log }.into()
            }
            _ => error,
        })?;
        let module = Module(context, module);

        let (mut function, mut static_bytes) = (Handle::default(), 0);
        // SAFETY: the module is live, the name ends in a zero, and the places are writable.
        let dynamic_limit = unsafe {
            call!(driver, cuModuleGetFunction(&mut function, module.1, entry.as_ptr()))?;
            call!(
                driver,
                cuFuncGetAttribute(
                    &mut static_bytes,
                    CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                    function
                )
            )?;
            let limit = gpu.card.description.local_bytes as i32 - static_bytes;
            call!(
                driver,
                cuFuncSetAttribute(
                    function,
                    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                    limit
                )
            )?;
            limit as u64
        };
        let buffers = kernel.arguments.iter().filter(|argument| {
            matches!(argument.kind, ArgumentKind::GlobalPointer | ArgumentKind::ConstantPointer)
        });
        let buffers = buffers.map(|argument| argument.offset as usize).collect();
        Ok(Self {
            entry: Arc::new(Entry { _module: module, function, buffers }),
            name: kernel.name.clone(),
            dynamic_bytes: ptx.dynamic_bytes,
            dynamic_limit,
            prints: kernel.prints,
        })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        let Ok(driver) = self.0.enter() else { return };
        // SAFETY: a launch holds its code until it has ended.
        _ = unsafe { (driver.cuModuleUnload)(self.1) };
    }
}

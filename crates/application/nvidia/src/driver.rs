//! NVIDIA's library, and what its results mean.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::{mem, ptr};

pub(crate) use cudarc::driver::sys;
use heddle_abi::{CPU_DRIVER_MARK, OLDEST_CUDA};
use heddle_runtime::{Error, Fault, generation};

use self::sys::CUresult::*;
use self::sys::*;

/// One of the driver's objects, by its address.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Handle(usize);

impl Handle {
    pub(crate) fn as_pointer<T>(self) -> *mut T {
        ptr::with_exposed_provenance_mut(self.0)
    }
}

/// A newer driver may give a code that `CUresult` lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
#[must_use]
pub(crate) struct Status(u32);

impl Status {
    pub(crate) fn is(self, code: CUresult) -> bool {
        self.0 == code as u32
    }
}

/// After these, the driver refuses all further work in the context.
const LASTING_FAULTS: [CUresult; 11] = [
    CUDA_ERROR_ECC_UNCORRECTABLE,
    CUDA_ERROR_NVLINK_UNCORRECTABLE,
    CUDA_ERROR_ILLEGAL_ADDRESS,
    CUDA_ERROR_LAUNCH_TIMEOUT,
    CUDA_ERROR_ASSERT,
    CUDA_ERROR_HARDWARE_STACK_ERROR,
    CUDA_ERROR_ILLEGAL_INSTRUCTION,
    CUDA_ERROR_MISALIGNED_ADDRESS,
    CUDA_ERROR_INVALID_ADDRESS_SPACE,
    CUDA_ERROR_INVALID_PC,
    CUDA_ERROR_LAUNCH_FAILED,
];

macro_rules! functions {
    ($($name:ident($($parameter:ty),*);)*) => {
        #[allow(non_snake_case)]
        pub(crate) struct Driver {
            generation: u32,
            $(pub(crate) $name: unsafe extern "C" fn($($parameter),*) -> Status,)*
        }

        impl Driver {
            /// # Safety
            /// `library` is NVIDIA's, and stays loaded.
            unsafe fn resolve(library: *mut c_void) -> Result<Self, String> {
                Ok(Self {
                    generation: generation(),
                    // SAFETY: each has the parameters that `cuda.h` gives it.
                    $($name: unsafe {
                        let found = libc::dlsym(library, concat!(stringify!($name), "\0").as_ptr().cast());
                        mem::transmute::<*mut c_void, Option<unsafe extern "C" fn($($parameter),*) -> Status>>(found)
                    }.ok_or(concat!("NVIDIA's driver is too old to have ", stringify!($name)))?,)*
                })
            }
        }
    };
}

functions! {
    cuInit(u32);
    cuDriverGetVersion(*mut c_int);
    cuGetErrorString(Status, *mut *const c_char);
    cuDeviceGetCount(*mut c_int);
    cuDeviceGet(*mut CUdevice, c_int);
    cuDeviceGetName(*mut u8, c_int, CUdevice);
    cuDeviceGetUuid_v2(*mut [u8; 16], CUdevice);
    cuDeviceGetAttribute(*mut c_int, CUdevice_attribute, CUdevice);
    cuDeviceTotalMem_v2(*mut usize, CUdevice);
    cuCtxCreate_v2(*mut Handle, u32, CUdevice);
    cuCtxPushCurrent_v2(Handle);
    cuCtxPopCurrent_v2(*mut Handle);
    cuStreamCreate(*mut Handle, u32);
    cuStreamDestroy_v2(Handle);
    cuStreamQuery(Handle);
    cuStreamSynchronize(Handle);
    cuStreamWaitEvent(Handle, Handle, u32);
    cuStreamWriteValue32_v2(Handle, u64, u32, u32);
    cuEventCreate(*mut Handle, u32);
    cuEventRecord(Handle, Handle);
    cuEventQuery(Handle);
    cuEventElapsedTime(*mut f32, Handle, Handle);
    cuMemGetInfo_v2(*mut usize, *mut usize);
    cuMemPoolCreate(*mut Handle, *const CUmemPoolProps);
    cuMemPoolSetAttribute(Handle, CUmemPool_attribute, *const u64);
    cuMemAllocFromPoolAsync(*mut u64, usize, Handle, Handle);
    cuMemFreeAsync(u64, Handle);
    cuMemAllocManaged(*mut u64, usize, u32);
    cuMemFree_v2(u64);
    cuMemHostAlloc(*mut u64, usize, u32);
    cuMemcpyAsync(u64, u64, usize, Handle);
    cuMemcpy2DAsync_v2(*const CUDA_MEMCPY2D, Handle);
    cuMemsetD8Async(u64, u8, usize, Handle);
    cuMemsetD32Async(u64, u32, usize, Handle);
    cuModuleLoadDataEx(*mut Handle, *const c_char, u32, *const CUjit_option, *mut usize);
    cuModuleUnload(Handle);
    cuModuleGetFunction(*mut Handle, Handle, *const c_char);
    cuFuncGetAttribute(*mut c_int, CUfunction_attribute, Handle);
    cuFuncSetAttribute(Handle, CUfunction_attribute, c_int);
    cuLaunchKernel(CUfunction, u32, u32, u32, u32, u32, u32, u32, Handle, *mut *mut c_void, *mut *mut c_void);
    cuGraphCreate(*mut Handle, u32);
    cuGraphDestroy(Handle);
    cuGraphAddKernelNode_v2(*mut Handle, Handle, *const Handle, usize, *const CUDA_KERNEL_NODE_PARAMS);
    cuGraphInstantiateWithFlags(*mut Handle, Handle, u64);
    cuGraphExecDestroy(Handle);
    cuGraphExecKernelNodeSetParams_v2(Handle, Handle, *const CUDA_KERNEL_NODE_PARAMS);
    cuGraphLaunch(Handle, Handle);
}

/// Calls a function of the driver, and turns its failure into an error that names it.
macro_rules! call {
    ($driver:expr, $name:ident($($argument:expr),* $(,)?)) => {
        $driver.check(($driver.$name)($($argument),*), stringify!($name))
    };
}

pub(crate) use call;

impl Driver {
    /// The error says why there is none.
    pub(crate) fn load() -> Result<&'static Self, String> {
        // SAFETY: the names end in zeros, and only a library that was never used is closed.
        let driver = unsafe {
            let library = libc::dlopen(c"libcuda.so.1".as_ptr(), libc::RTLD_LAZY);
            if library.is_null() {
                return Err(CStr::from_ptr(libc::dlerror()).to_string_lossy().into_owned());
            }
            if !libc::dlsym(library, CPU_DRIVER_MARK.as_ptr()).is_null() {
                libc::dlclose(library);
                return Err("libcuda.so.1 is Heddle's own".into());
            }
            // A symbol that was not found leaves a message that is not the application's.
            libc::dlerror();
            Self::resolve(library)?
        };
        let mut version = 0;
        // SAFETY: the place is writable.
        unsafe { call!(driver, cuInit(0)).and(call!(driver, cuDriverGetVersion(&mut version))) }
            .map_err(|error| error.to_string())?;
        if version < OLDEST_CUDA {
            return Err(format!("NVIDIA's driver has CUDA {version}, and {OLDEST_CUDA} is needed"));
        }
        Ok(Box::leak(Box::new(driver)))
    }

    /// The driver does not work in the child of a fork.
    pub(crate) fn require_this_process(&self) -> Result<(), Fault> {
        if self.generation == generation() { Ok(()) } else { Err(Fault::Forked) }
    }

    #[inline]
    pub(crate) fn check(&self, status: Status, call: &str) -> Result<(), Error> {
        if status.is(CUDA_SUCCESS) { Ok(()) } else { Err(self.error(status, call)) }
    }

    #[cold]
    fn error(&self, status: Status, call: &str) -> Error {
        let mut text = ptr::null();
        // SAFETY: the driver gives null or a constant string, and is never unloaded.
        let text = unsafe {
            _ = (self.cuGetErrorString)(status, &mut text);
            text.as_ref().and_then(|text| CStr::from_ptr(text).to_str().ok())
        };
        let text = text.unwrap_or("an unknown error");
        if LASTING_FAULTS.into_iter().any(|code| status.is(code)) {
            return Fault::Device(text).into();
        }
        Error::OutOfResources(format!("NVIDIA's driver answers {call} with: {text}"))
    }
}

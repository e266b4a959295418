//! A safe, blocking subset of OpenCL. Each wrapper owns one reference to its handle.

use std::ffi::{CString, c_void};
use std::marker::PhantomData;
use std::ptr::{null, null_mut};

use bytemuck::Pod;
use opencl_sys::*;

/// Asserts that an OpenCL call succeeded.
#[track_caller]
pub fn check(code: cl_int) {
    assert_eq!(code, CL_SUCCESS, "an OpenCL call failed; HEDDLE_LOG=1 says why");
}

/// Makes a call that returns an object and stores an error code.
#[track_caller]
fn create<T>(call: impl FnOnce(*mut cl_int) -> T) -> T {
    let mut code = CL_SUCCESS;
    let object = call(&mut code);
    check(code);
    object
}

/// Reads a string through a `clGet*Info` call, given as its last three parameters.
fn text_info(query: impl Fn(usize, *mut c_void, *mut usize) -> cl_int) -> String {
    let mut size = 0;
    check(query(0, null_mut(), &mut size));
    let mut bytes = vec![0u8; size];
    check(query(size, bytes.as_mut_ptr().cast(), null_mut()));
    assert_eq!(bytes.pop(), Some(0), "a string ends in a zero");
    String::from_utf8_lossy(&bytes).into_owned()
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("the text holds no zero")
}

/// A context on Heddle's first device, with one in-order queue.
pub struct Context {
    platform: cl_platform_id,
    device: cl_device_id,
    context: cl_context,
    queue: cl_command_queue,
}

// SAFETY: the specification makes every call on these handles thread-safe.
unsafe impl Send for Context {}
// SAFETY: as for `Send`.
unsafe impl Sync for Context {}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl Context {
    pub fn new() -> Self {
        let (mut platform, mut device) = (null_mut(), null_mut());
        // SAFETY: each call gets room for the one handle that it is asked for, and a string query
        // gets the room that it asked for.
        unsafe {
            let found = clGetPlatformIDs(1, &mut platform, null_mut()) == CL_SUCCESS
                && text_info(|size, value, size_out| {
                    clGetPlatformInfo(platform, CL_PLATFORM_NAME, size, value, size_out)
                }) == "Heddle";
            assert!(found, "Heddle is not the loader's first platform: use `cargo xtask test`");
            check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &mut device, null_mut()));
            let context =
                create(|code| clCreateContext(null(), 1, &device, None, null_mut(), code));
            let queue =
                create(|code| clCreateCommandQueueWithProperties(context, device, null(), code));
            Self { platform, device, context, queue }
        }
    }

    pub fn platform(&self) -> cl_platform_id {
        self.platform
    }

    pub fn device(&self) -> cl_device_id {
        self.device
    }

    pub fn raw(&self) -> cl_context {
        self.context
    }

    pub fn queue(&self) -> cl_command_queue {
        self.queue
    }

    /// The answer to a device query whose value is a string.
    pub fn device_text(&self, name: cl_device_info) -> String {
        // SAFETY: the device is valid, and `text_info` passes room of the size that it states.
        text_info(|size, value, size_out| unsafe {
            clGetDeviceInfo(self.device, name, size, value, size_out)
        })
    }

    #[track_caller]
    pub fn build(&self, source: &str) -> Program<'_> {
        self.build_with(source, "")
    }

    #[track_caller]
    pub fn build_with(&self, source: &str, options: &str) -> Program<'_> {
        match self.try_build(source, options) {
            Ok(program) => program,
            Err(BuildFailure { code, log }) => panic!("the build failed with {code}:\n{log}"),
        }
    }

    pub fn try_build(&self, source: &str, options: &str) -> Result<Program<'_>, BuildFailure> {
        let source = c_string(source);
        // SAFETY: the context is valid, and the source ends in a zero.
        let raw = create(|code| unsafe {
            clCreateProgramWithSource(self.context, 1, &source.as_ptr(), null(), code)
        });
        self.build_new(raw, options)
    }

    #[track_caller]
    pub fn build_spirv(&self, module: &[u8]) -> Program<'_> {
        // SAFETY: the context is valid, and the module has this length.
        let raw = create(|code| unsafe {
            clCreateProgramWithIL(self.context, module.as_ptr().cast(), module.len(), code)
        });
        self.build_new(raw, "").unwrap_or_else(|failure| panic!("{}", failure.log))
    }

    fn build_new(&self, raw: cl_program, options: &str) -> Result<Program<'_>, BuildFailure> {
        let (program, options) = (Program { context: self, raw }, c_string(options));
        // SAFETY: the program is valid, and the options end in a zero.
        match unsafe { clBuildProgram(raw, 0, null(), options.as_ptr(), None, null_mut()) } {
            CL_SUCCESS => Ok(program),
            code => Err(BuildFailure { code, log: program.log() }),
        }
    }

    /// A buffer that holds a copy of `values`.
    #[track_caller]
    pub fn buffer<T: Pod>(&self, values: &[T]) -> Buffer<'_, T> {
        let (size, host) = (size_of_val(values), values.as_ptr().cast_mut().cast());
        // SAFETY: with this flag the call only reads `values`, and keeps no pointer to it.
        let raw = create(|code| unsafe {
            clCreateBuffer(self.context, CL_MEM_COPY_HOST_PTR, size, host, code)
        });
        Buffer { context: self, raw, length: values.len(), element: PhantomData }
    }

    #[track_caller]
    pub fn zeros<T: Pod>(&self, length: usize) -> Buffer<'_, T> {
        self.buffer(&vec![T::zeroed(); length])
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: these are the wrapper's own references.
        unsafe {
            clReleaseCommandQueue(self.queue);
            clReleaseContext(self.context);
        }
    }
}

#[derive(Debug)]
pub struct BuildFailure {
    pub code: cl_int,
    pub log: String,
}

pub struct Program<'a> {
    context: &'a Context,
    raw: cl_program,
}

impl<'a> Program<'a> {
    pub fn raw(&self) -> cl_program {
        self.raw
    }

    pub fn log(&self) -> String {
        let device = self.context.device;
        // SAFETY: the handles are valid, and `text_info` passes room of the size that it states.
        text_info(|size, value, size_out| unsafe {
            clGetProgramBuildInfo(self.raw, device, CL_PROGRAM_BUILD_LOG, size, value, size_out)
        })
    }

    /// The kernel `name`, with its first arguments set.
    #[track_caller]
    pub fn kernel(&self, name: &str, arguments: &[&dyn Argument]) -> Kernel<'a> {
        let name = c_string(name);
        // SAFETY: the program is valid, and the name ends in a zero.
        let raw = create(|code| unsafe { clCreateKernel(self.raw, name.as_ptr(), code) });
        let kernel = Kernel { context: self.context, raw };
        for (index, argument) in (0..).zip(arguments) {
            kernel.set(index, *argument);
        }
        kernel
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the wrapper's own reference.
        unsafe { clReleaseProgram(self.raw) };
    }
}

/// A buffer given as an argument must outlive the launches, which the types do not enforce.
pub struct Kernel<'a> {
    context: &'a Context,
    raw: cl_kernel,
}

impl Kernel<'_> {
    pub fn raw(&self) -> cl_kernel {
        self.raw
    }

    #[track_caller]
    pub fn set(&self, index: u32, argument: &dyn Argument) {
        let (size, value) = argument.size_and_value();
        // SAFETY: `Argument` promises that `value` is null or has `size` bytes.
        check(unsafe { clSetKernelArg(self.raw, index, size, value) });
    }

    /// Runs to completion, with a local size of the runtime's choice.
    #[track_caller]
    pub fn run(&self, global: &[usize]) {
        check(self.try_run(None, global, None));
    }

    #[track_caller]
    pub fn run_groups(&self, global: &[usize], local: &[usize]) {
        check(self.try_run(None, global, Some(local)));
    }

    /// Runs to completion, and returns the first error code.
    pub fn try_run(
        &self,
        offset: Option<&[usize]>,
        global: &[usize],
        local: Option<&[usize]>,
    ) -> cl_int {
        let [offset, local] = [offset, local].map(|sizes| {
            sizes
                .inspect(|sizes| assert_eq!(sizes.len(), global.len()))
                .map_or(null(), <[_]>::as_ptr)
        });
        let (queue, dimensions) = (self.context.queue, global.len() as cl_uint);
        // SAFETY: the handles are valid, and each array is null or has `dimensions` elements.
        unsafe {
            let code = clEnqueueNDRangeKernel(
                queue,
                self.raw,
                dimensions,
                offset,
                global.as_ptr(),
                local,
                0,
                null(),
                null_mut(),
            );
            if code == CL_SUCCESS { clFinish(queue) } else { code }
        }
    }
}

impl Drop for Kernel<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the wrapper's own reference.
        unsafe { clReleaseKernel(self.raw) };
    }
}

pub struct Buffer<'a, T> {
    context: &'a Context,
    raw: cl_mem,
    length: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<'_, T> {
    pub fn raw(&self) -> cl_mem {
        self.raw
    }

    #[track_caller]
    pub fn read(&self) -> Vec<T> {
        let mut values = vec![T::zeroed(); self.length];
        let (queue, size) = (self.context.queue, size_of_val(values.as_slice()));
        let host = values.as_mut_ptr().cast();
        // SAFETY: the read blocks, `host` has `size` bytes, and any bytes are a valid `T`.
        check(unsafe {
            clEnqueueReadBuffer(queue, self.raw, CL_TRUE, 0, size, host, 0, null(), null_mut())
        });
        values
    }

    /// Overwrites the start of the buffer.
    #[track_caller]
    pub fn write(&self, values: &[T]) {
        let (queue, size, host) = (self.context.queue, size_of_val(values), values.as_ptr().cast());
        // SAFETY: the write blocks, and `host` has `size` bytes.
        check(unsafe {
            clEnqueueWriteBuffer(queue, self.raw, CL_TRUE, 0, size, host, 0, null(), null_mut())
        });
    }
}

impl<T> Drop for Buffer<'_, T> {
    fn drop(&mut self) {
        // SAFETY: this is the wrapper's own reference.
        unsafe { clReleaseMemObject(self.raw) };
    }
}

/// An argument that asks for this many bytes of local memory.
pub struct Local(pub usize);

/// A kernel argument: a [`Buffer`], a [`Local`], or plain data (an array stands for a vector).
///
/// # Safety
///
/// The value must be null, or point to `size` bytes that live as long as `self`.
pub unsafe trait Argument {
    fn size_and_value(&self) -> (usize, *const c_void);
}

// SAFETY: the value is `self`.
unsafe impl<T: Pod> Argument for T {
    fn size_and_value(&self) -> (usize, *const c_void) {
        (size_of::<T>(), (&raw const *self).cast())
    }
}

// SAFETY: the value is a field of `self`.
unsafe impl<T> Argument for Buffer<'_, T> {
    fn size_and_value(&self) -> (usize, *const c_void) {
        (size_of::<cl_mem>(), (&raw const self.raw).cast())
    }
}

// SAFETY: the value is null.
unsafe impl Argument for Local {
    fn size_and_value(&self) -> (usize, *const c_void) {
        (self.0, null())
    }
}

//! Uses the system's OpenCL loader and `libcuda` as any program would.

use std::ffi::{CStr, c_void};
use std::ptr;

use anyhow::{Context, Result, ensure};
use libloading::Library;
use opencl_sys::{
    CL_DEVICE_NAME, CL_DEVICE_TYPE_ALL, CL_PLATFORM_NAME, CL_PLATFORM_NOT_FOUND_KHR, CL_TRUE,
};

const OPENCL_C: &CStr =
    c"kernel void square(global int *v) { int i = get_global_id(0); v[i] = i * i; }";
const PTX: &CStr = c"
.version 7.0
.target sm_70
.address_size 64
.entry square(.param .u64 v) {
    .reg .b32 %i;
    .reg .b64 %at;
    mov.u32 %i, %tid.x;
    ld.param.u64 %at, [v];
    mad.wide.u32 %at, %i, 4, %at;
    mul.lo.u32 %i, %i, %i;
    st.global.u32 [%at], %i;
    ret;
}";
const SQUARES: [i32; 8] = [0, 1, 4, 9, 16, 25, 36, 49];
const BYTES: usize = size_of_val(&SQUARES);

type Object = *mut c_void;
const NULL: Object = ptr::null_mut();

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Probe {
    Platforms,
    Opencl,
    Cuda,
}

/// Calls a C function whose parameters have the types of the arguments. It gives an object, or else
/// a code that must be 0.
macro_rules! call {
    ($library:ident.$name:ident($($argument:expr),*) -> $result:ty) => {
        $library.get::<unsafe extern "C" fn($(call!(@any $argument)),*) -> $result>(stringify!($name))?($($argument),*)
    };
    ($library:ident.$name:ident($($argument:expr),*)) => {{
        let code = call!($library.$name($($argument),*) -> i32);
        ensure!(code == 0, "{} gives error {code}", stringify!($name));
    }};
    (@any $argument:expr) => { _ };
}

impl Probe {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Platforms => list_platforms(open(LOADER)?),
            Self::Opencl => run_opencl(open(LOADER)?),
            Self::Cuda => run_cuda(open(("libcuda.so.1", "Install Heddle again"))?),
        }
    }
}

const LOADER: (&str, &str) = (
    "libOpenCL.so.1",
    "Install an OpenCL loader: ocl-icd-libopencl1 with apt, or ocl-icd with dnf or conda",
);

fn open((name, advice): (&str, &str)) -> Result<&'static Library> {
    // SAFETY: these libraries are made to be loaded, and stay so.
    let library =
        unsafe { Library::new(name) }.with_context(|| format!("cannot load {name}. {advice}"))?;
    Ok(Box::leak(Box::new(library)))
}

fn platforms(cl: &Library) -> Result<Vec<Object>> {
    let (mut list, mut count) = (vec![NULL; 64], 0_u32);
    // SAFETY: the arguments are as the specification has them.
    let code =
        unsafe { call!(cl.clGetPlatformIDs(64_u32, list.as_mut_ptr(), &raw mut count) -> i32) };
    ensure!([0, CL_PLATFORM_NOT_FOUND_KHR].contains(&code), "clGetPlatformIDs gives error {code}");
    list.truncate(count as usize);
    Ok(list)
}

fn text(bytes: &[u8]) -> Result<&str> {
    Ok(CStr::from_bytes_until_nul(bytes)?.to_str()?)
}

fn list_platforms(cl: &Library) -> Result<()> {
    let platforms = platforms(cl)?;
    if platforms.is_empty() {
        println!("the loader finds none outside `heddle run`");
    }
    for platform in platforms {
        let mut name = [0_u8; 256];
        // SAFETY: the arguments are as the specification has them.
        unsafe {
            call!(cl.clGetPlatformInfo(
                platform,
                CL_PLATFORM_NAME,
                name.len(),
                name.as_mut_ptr(),
                NULL
            ))
        };
        println!("{}", text(&name)?);
    }
    Ok(())
}

fn run_opencl(cl: &Library) -> Result<()> {
    let platform = *platforms(cl)?.first().context("the loader cannot load Heddle's driver")?;
    let (mut devices, mut count) = ([NULL; 64], 0_u32);
    // SAFETY: the arguments are as the specification has them. An object that could not be made
    // fails the next call that takes it.
    unsafe {
        call!(cl.clGetDeviceIDs(
            platform,
            CL_DEVICE_TYPE_ALL,
            64_u32,
            devices.as_mut_ptr(),
            &raw mut count
        ));
        for device in devices.into_iter().take(count as usize) {
            let (source, items, mut values, mut name) =
                (OPENCL_C.as_ptr(), SQUARES.len(), [0; 8], [0_u8; 256]);
            let context = call!(cl.clCreateContext(NULL, 1_u32, &raw const device, NULL, NULL, NULL) -> Object);
            let queue = call!(cl.clCreateCommandQueue(context, device, 0_u64, NULL) -> Object);
            let buffer = call!(cl.clCreateBuffer(context, 0_u64, BYTES, NULL, NULL) -> Object);
            let program = call!(cl.clCreateProgramWithSource(context, 1_u32, &raw const source, NULL, NULL) -> Object);
            call!(cl.clBuildProgram(program, 0_u32, NULL, NULL, NULL, NULL));
            let kernel = call!(cl.clCreateKernel(program, c"square".as_ptr(), NULL) -> Object);
            call!(cl.clSetKernelArg(kernel, 0_u32, size_of::<Object>(), &raw const buffer));
            call!(cl.clEnqueueNDRangeKernel(
                queue,
                kernel,
                1_u32,
                NULL,
                &raw const items,
                NULL,
                0_u32,
                NULL,
                NULL
            ));
            call!(cl.clEnqueueReadBuffer(
                queue,
                buffer,
                CL_TRUE,
                0_usize,
                BYTES,
                &raw mut values,
                0_u32,
                NULL,
                NULL
            ));
            call!(cl.clGetDeviceInfo(device, CL_DEVICE_NAME, name.len(), name.as_mut_ptr(), NULL));
            judge(values, &name)?;
        }
    }
    Ok(())
}

fn run_cuda(cuda: &Library) -> Result<()> {
    let [mut context, mut module, mut function, mut memory] = [NULL; 4];
    let (mut values, mut name) = ([0; 8], [0_u8; 256]);
    // SAFETY: the arguments are as `cuda.h` has them.
    unsafe {
        call!(cuda.cuInit(0_u32));
        call!(cuda.cuDevicePrimaryCtxRetain(&raw mut context, 0_i32));
        call!(cuda.cuCtxSetCurrent(context));
        call!(cuda.cuModuleLoadData(&raw mut module, PTX.as_ptr()));
        call!(cuda.cuModuleGetFunction(&raw mut function, module, c"square".as_ptr()));
        call!(cuda.cuMemAlloc_v2(&raw mut memory, BYTES));
        let (parameters, one, threads) = ([&raw const memory], 1_u32, SQUARES.len() as u32);
        call!(cuda.cuLaunchKernel(
            function,
            one,
            one,
            one,
            threads,
            one,
            one,
            0_u32,
            NULL,
            parameters.as_ptr(),
            NULL
        ));
        call!(cuda.cuMemcpyDtoH_v2(&raw mut values, memory, BYTES));
        call!(cuda.cuDeviceGetName(name.as_mut_ptr(), name.len() as i32, 0_i32));
    }
    judge(values, &name)
}

fn judge(values: [i32; 8], device: &[u8]) -> Result<()> {
    ensure!(
        values == SQUARES,
        "a kernel gave {values:?} in place of {SQUARES:?}. Please report this"
    );
    println!("a kernel ran on {}", text(device)?);
    Ok(())
}

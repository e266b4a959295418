//! The table through which the loader calls the driver, and the symbols by which it finds it.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use opencl_sys::{cl_icd::cl_icd_dispatch, *};

use crate::absent::absent;
use crate::context::Context;
use crate::device::Device;
use crate::edge::{FromC, Handle};
use crate::memory::Memory;
use crate::platform::Platform;
use crate::program::Program;
use crate::queue::Queue;

/// Expands to a struct literal, so the compiler checks that every slot is filled, and with a
/// function of the type that Khronos's headers declare.
macro_rules! table {
    (
        present { $($module:path: $($name:ident),+;)+ }
        absent { $($feature:literal { $($first:ty, $code:ident: $($missing:ident),+;)+ })+ }
    ) => {
        cl_icd_dispatch {
            $($($name: Some({
                use $module as module;
                module::$name
            }),)+)+
            $($($($missing: Some(absent!($missing, $first, $code, $feature)),)+)+)+
        }
    };
}

pub static TABLE: cl_icd_dispatch = table! {
    present {
        crate::dispatch: clGetExtensionFunctionAddress, clGetExtensionFunctionAddressForPlatform;
        crate::platform:
            clGetPlatformIDs, clGetPlatformInfo, clUnloadCompiler, clUnloadPlatformCompiler;
        crate::device:
            clGetDeviceIDs, clRetainDevice, clReleaseDevice, clGetHostTimer,
            clGetDeviceAndHostTimer;
        crate::device::info: clGetDeviceInfo;
        crate::device::partition: clCreateSubDevices;
        crate::context:
            clCreateContext, clCreateContextFromType, clRetainContext, clReleaseContext,
            clGetContextInfo, clSetContextDestructorCallback;
        crate::queue:
            clCreateCommandQueue, clCreateCommandQueueWithProperties, clRetainCommandQueue,
            clReleaseCommandQueue, clGetCommandQueueInfo, clFlush, clFinish;
        crate::enqueue:
            clEnqueueMarker, clEnqueueMarkerWithWaitList, clEnqueueBarrier,
            clEnqueueBarrierWithWaitList, clEnqueueWaitForEvents;
        crate::event:
            clCreateUserEvent, clSetUserEventStatus, clRetainEvent, clReleaseEvent,
            clWaitForEvents, clSetEventCallback, clGetEventInfo, clGetEventProfilingInfo;
        crate::memory:
            clRetainMemObject, clReleaseMemObject, clGetMemObjectInfo,
            clSetMemObjectDestructorCallback, clEnqueueMigrateMemObjects;
        crate::memory::buffer: clCreateBuffer, clCreateBufferWithProperties, clCreateSubBuffer;
        crate::memory::transfer:
            clEnqueueReadBuffer, clEnqueueWriteBuffer, clEnqueueCopyBuffer, clEnqueueFillBuffer,
            clEnqueueReadBufferRect, clEnqueueWriteBufferRect, clEnqueueCopyBufferRect;
        crate::memory::map: clEnqueueMapBuffer, clEnqueueMapImage, clEnqueueUnmapMemObject;
        crate::image: clGetImageInfo, clGetSupportedImageFormats;
        crate::image::create:
            clCreateImage, clCreateImageWithProperties, clCreateImage2D, clCreateImage3D;
        crate::image::transfer:
            clEnqueueReadImage, clEnqueueWriteImage, clEnqueueCopyImage, clEnqueueFillImage,
            clEnqueueCopyImageToBuffer, clEnqueueCopyBufferToImage;
        crate::sampler:
            clCreateSampler, clCreateSamplerWithProperties, clRetainSampler, clReleaseSampler,
            clGetSamplerInfo;
        crate::program:
            clCreateProgramWithSource, clCreateProgramWithBinary, clRetainProgram, clReleaseProgram;
        crate::program::build: clBuildProgram, clCompileProgram, clLinkProgram;
        crate::program::spirv: clCreateProgramWithIL, clSetProgramSpecializationConstant;
        crate::program::info: clGetProgramInfo, clGetProgramBuildInfo;
        crate::kernel:
            clCreateKernel, clCreateKernelsInProgram, clCloneKernel, clRetainKernel,
            clReleaseKernel;
        crate::kernel::arguments: clSetKernelArg;
        crate::kernel::info: clGetKernelInfo, clGetKernelArgInfo, clGetKernelWorkGroupInfo;
        crate::kernel::launch:
            clEnqueueNDRangeKernel, clEnqueueTask, clGetKernelSuggestedLocalWorkSize;
        crate::kernel::native: clEnqueueNativeKernel;
        crate::kernel::sub_groups: clGetKernelSubGroupInfo, clGetKernelSubGroupInfoKHR;
        crate::kernel::pointers: clSetKernelArgSVMPointer, clSetKernelExecInfo;
        crate::pointer::svm:
            clSVMAlloc, clSVMFree, clEnqueueSVMFree, clEnqueueSVMMemcpy, clEnqueueSVMMemFill,
            clEnqueueSVMMap, clEnqueueSVMUnmap, clEnqueueSVMMigrateMem;
        crate::absent: clGetGLContextInfoKHR;
    }
    absent {
        "changing a queue's properties" {
            Queue, CL_INVALID_OPERATION: clSetCommandQueueProperty;
        }
        "cl_ext_device_fission" {
            Device, CL_INVALID_OPERATION:
                clCreateSubDevicesEXT, clRetainDeviceEXT, clReleaseDeviceEXT;
        }
        "built-in kernels" {
            Context, CL_INVALID_VALUE: clCreateProgramWithBuiltInKernels;
        }
        "clean-up kernels" {
            Program, CL_INVALID_OPERATION: clSetProgramReleaseCallback;
        }
        "pipes" {
            Context, CL_INVALID_OPERATION: clCreatePipe;
            Memory, CL_INVALID_MEM_OBJECT: clGetPipeInfo;
        }
        "queues on the device" {
            Context, CL_INVALID_OPERATION: clSetDefaultDeviceCommandQueue;
        }
        "sharing with OpenGL" {
            Context, CL_INVALID_CONTEXT:
                clCreateFromGLBuffer, clCreateFromGLTexture, clCreateFromGLTexture2D,
                clCreateFromGLTexture3D, clCreateFromGLRenderbuffer, clCreateEventFromGLsyncKHR;
            Queue, CL_INVALID_CONTEXT: clEnqueueAcquireGLObjects, clEnqueueReleaseGLObjects;
            Memory, CL_INVALID_GL_OBJECT: clGetGLObjectInfo, clGetGLTextureInfo;
        }
        "sharing with EGL" {
            Context, CL_INVALID_OPERATION: clCreateFromEGLImageKHR, clCreateEventFromEGLSyncKHR;
            Queue, CL_INVALID_OPERATION:
                clEnqueueAcquireEGLObjectsKHR, clEnqueueReleaseEGLObjectsKHR;
        }
        "sharing with Direct3D" {
            Platform, CL_INVALID_OPERATION:
                clGetDeviceIDsFromD3D10KHR, clGetDeviceIDsFromD3D11KHR,
                clGetDeviceIDsFromDX9MediaAdapterKHR;
            Context, CL_INVALID_OPERATION:
                clCreateFromD3D10BufferKHR, clCreateFromD3D10Texture2DKHR,
                clCreateFromD3D10Texture3DKHR, clCreateFromD3D11BufferKHR,
                clCreateFromD3D11Texture2DKHR, clCreateFromD3D11Texture3DKHR,
                clCreateFromDX9MediaSurfaceKHR;
            Queue, CL_INVALID_OPERATION:
                clEnqueueAcquireD3D10ObjectsKHR, clEnqueueReleaseD3D10ObjectsKHR,
                clEnqueueAcquireD3D11ObjectsKHR, clEnqueueReleaseD3D11ObjectsKHR,
                clEnqueueAcquireDX9MediaSurfacesKHR, clEnqueueReleaseDX9MediaSurfacesKHR;
        }
    }
};

/// Defines `extension_function`. The compiler checks each against the type in Khronos's headers.
macro_rules! extension_functions {
    ($($module:path: $($name:ident: $declared:ty),+;)+) => {
        fn extension_function(name: &[u8]) -> *mut c_void {
            $($(if name == stringify!($name).as_bytes() {
                use $module as module;
                let _: $declared = Some(module::$name);
                return module::$name as _;
            })+)+
            ptr::null_mut()
        }
    };
}

extension_functions! {
    crate::kernel::pointers:
        clSetKernelArgMemPointerINTEL: clSetKernelArgMemPointerINTEL_t,
        clSetKernelArgDevicePointerEXT: clSetKernelArgDevicePointerEXT_t;
    crate::pointer::usm:
        clHostMemAllocINTEL: clHostMemAllocINTEL_t,
        clDeviceMemAllocINTEL: clDeviceMemAllocINTEL_t,
        clSharedMemAllocINTEL: clSharedMemAllocINTEL_t,
        clMemFreeINTEL: clMemFreeINTEL_t,
        clMemBlockingFreeINTEL: clMemBlockingFreeINTEL_t,
        clGetMemAllocInfoINTEL: clGetMemAllocInfoINTEL_t,
        clEnqueueMemcpyINTEL: clEnqueueMemcpyINTEL_t,
        clEnqueueMemFillINTEL: clEnqueueMemFillINTEL_t,
        clEnqueueMemsetINTEL: clEnqueueMemsetINTEL_t,
        clEnqueueMigrateMemINTEL: clEnqueueMigrateMemINTEL_t,
        clEnqueueMemAdviseINTEL: clEnqueueMemAdviseINTEL_t;
    crate::command_buffer:
        clCreateCommandBufferKHR: clCreateCommandBufferKHR_t,
        clRetainCommandBufferKHR: clRetainCommandBufferKHR_t,
        clReleaseCommandBufferKHR: clReleaseCommandBufferKHR_t,
        clFinalizeCommandBufferKHR: clFinalizeCommandBufferKHR_t,
        clEnqueueCommandBufferKHR: clEnqueueCommandBufferKHR_t,
        clGetCommandBufferInfoKHR: clGetCommandBufferInfoKHR_t;
    crate::command_buffer::record:
        clCommandBarrierWithWaitListKHR: clCommandBarrierWithWaitListKHR_t,
        clCommandCopyBufferKHR: clCommandCopyBufferKHR_t,
        clCommandCopyBufferRectKHR: clCommandCopyBufferRectKHR_t,
        clCommandFillBufferKHR: clCommandFillBufferKHR_t,
        clCommandCopyImageKHR: clCommandCopyImageKHR_t,
        clCommandCopyImageToBufferKHR: clCommandCopyImageToBufferKHR_t,
        clCommandCopyBufferToImageKHR: clCommandCopyBufferToImageKHR_t,
        clCommandFillImageKHR: clCommandFillImageKHR_t,
        clCommandSVMMemcpyKHR: clCommandSVMMemcpyKHR_t,
        clCommandSVMMemFillKHR: clCommandSVMMemFillKHR_t;
    crate::command_buffer::mutable:
        clCommandNDRangeKernelKHR: clCommandNDRangeKernelKHR_t,
        clUpdateMutableCommandsKHR: clUpdateMutableCommandsKHR_t,
        clGetMutableCommandInfoKHR: clGetMutableCommandInfoKHR_t;
}

#[allow(non_snake_case)]
unsafe extern "C" fn clGetExtensionFunctionAddress(func_name: *const c_char) -> *mut c_void {
    // SAFETY: the application passes null or a C string.
    let name = unsafe { Option::<&CStr>::from_c(func_name, "func_name") };
    match name.ok().flatten().unwrap_or_default().to_bytes() {
        b"clIcdGetPlatformIDsKHR" => crate::platform::clGetPlatformIDs as _,
        b"clCreateCommandQueueWithPropertiesKHR" => {
            crate::queue::clCreateCommandQueueWithProperties as _
        }
        b"clGetKernelSubGroupInfoKHR" => crate::kernel::sub_groups::clGetKernelSubGroupInfo as _,
        b"clCreateProgramWithILKHR" => crate::program::spirv::clCreateProgramWithIL as _,
        b"clGetKernelSuggestedLocalWorkSizeKHR" => {
            crate::kernel::launch::clGetKernelSuggestedLocalWorkSize as _
        }
        name => extension_function(name),
    }
}

#[allow(non_snake_case)]
unsafe extern "C" fn clGetExtensionFunctionAddressForPlatform(
    platform: cl_platform_id,
    func_name: *const c_char,
) -> *mut c_void {
    // SAFETY: the application passes null or a handle, and null or a C string.
    unsafe {
        Handle::<Platform>::checked(platform)
            .map_or(ptr::null_mut(), |_| clGetExtensionFunctionAddress(func_name))
    }
}

/// The symbols that `cl_khr_icd` asks for.
mod exports {
    use super::*;

    #[unsafe(no_mangle)]
    unsafe extern "C" fn clIcdGetPlatformIDsKHR(
        num_entries: cl_uint,
        platforms: *mut cl_platform_id,
        num_platforms: *mut cl_uint,
    ) -> cl_int {
        // SAFETY: both functions ask the same of their caller.
        unsafe { crate::platform::clGetPlatformIDs(num_entries, platforms, num_platforms) }
    }

    #[unsafe(no_mangle)]
    unsafe extern "C" fn clGetPlatformInfo(
        platform: cl_platform_id,
        name: cl_platform_info,
        size: usize,
        value: *mut c_void,
        size_ret: *mut usize,
    ) -> cl_int {
        // SAFETY: both functions ask the same of their caller.
        unsafe { crate::platform::clGetPlatformInfo(platform, name, size, value, size_ret) }
    }

    #[unsafe(no_mangle)]
    unsafe extern "C" fn clGetExtensionFunctionAddress(func_name: *const c_char) -> *mut c_void {
        // SAFETY: both functions ask the same of their caller.
        unsafe { super::clGetExtensionFunctionAddress(func_name) }
    }
}

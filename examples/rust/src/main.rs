use std::error::Error;

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_DEFAULT, Device, get_all_devices};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

const SOURCE: &str =
    "kernel void square(global int *v) { v[get_global_id(0)] *= v[get_global_id(0)]; }";

fn main() -> Result<(), Box<dyn Error>> {
    let device =
        *get_all_devices(CL_DEVICE_TYPE_DEFAULT)?.first().ok_or("there is no OpenCL device")?;
    let context = Context::from_device(&Device::new(device))?;
    let queue = CommandQueue::create_default_with_properties(&context, 0, 0)?;
    let kernel =
        Kernel::create(&Program::create_and_build_from_source(&context, SOURCE, "")?, "square")?;

    let mut values = [1, 2, 3, 4];
    // SAFETY: the buffer is as long as `values`, and has an `int` for each work-item.
    unsafe {
        let buffer = Buffer::<i32>::create(
            &context,
            CL_MEM_COPY_HOST_PTR,
            values.len(),
            values.as_mut_ptr().cast(),
        )?;
        ExecuteKernel::new(&kernel)
            .set_arg(&buffer)
            .set_global_work_size(values.len())
            .enqueue_nd_range(&queue)?;
        queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut values, &[])?;
    }
    println!("{}", values.map(|value| value.to_string()).join(" "));
    Ok(())
}

//! One of CUDA's grids, with all that the driver needs to start it.

use std::ptr;
use std::sync::Arc;

use heddle_abi::GpuLaunch;
use heddle_runtime::{Error, Launch, Part};
use smallvec::SmallVec;

use super::code::{Code, Entry};
use crate::driver::sys::CUDA_KERNEL_NODE_PARAMS;
use crate::driver::{Handle, call};
use crate::stream::Open;

/// All of a grid but its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape {
    function: Handle,
    blocks: [u32; 3],
    block_size: [u32; 3],
    shared_bytes: u32,
}

/// It does not hold the memory that its arguments name. The launch does, until it has ended.
pub(super) struct Grid {
    pub(super) entry: Arc<Entry>,
    pub(super) shape: Shape,
    header: GpuLaunch,
    arguments: SmallVec<[u8; 128]>,
}

impl Grid {
    pub(super) fn new(
        launch: &Launch,
        code: &Code,
        part: Part,
        header: GpuLaunch,
    ) -> Result<Self, Error> {
        let shared_bytes = code.dynamic_bytes + launch.local_bytes();
        if shared_bytes > code.dynamic_limit {
            let (name, excess) = (&code.name, shared_bytes - code.dynamic_limit);
            return Err(Error::OutOfResources(format!(
                "with its padding, kernel {name} needs {excess} more bytes of local memory than the GPU has"
            )));
        }
        let block = if launch.arguments().is_empty() { &[0] } else { launch.arguments() };
        let (entry, arguments) = (code.entry.clone(), SmallVec::from_slice(block));
        let shape = Shape {
            function: entry.function,
            blocks: part.count.map(|n| n as u32),
            block_size: part.local_size.map(|n| n as u32),
            shared_bytes: shared_bytes as u32,
        };
        Ok(Self { entry, shape, header, arguments })
    }

    /// Lends `work` the grid in the driver's terms, with the parameters that `Ptx` describes.
    pub(super) fn describe<R>(&self, work: impl FnOnce(&CUDA_KERNEL_NODE_PARAMS) -> R) -> R {
        let blocks = [ptr::from_ref(&self.header).cast(), self.arguments.as_ptr()];
        let mut parameters = SmallVec::<[_; 16]>::from_slice(&blocks);
        parameters.extend(self.entry.buffers.iter().map(|&at| self.arguments[at..].as_ptr()));
        let Shape { function, blocks: [x, y, z], block_size: [width, height, depth], shared_bytes } =
            self.shape;
        work(&CUDA_KERNEL_NODE_PARAMS {
            func: function.as_pointer(),
            gridDimX: x,
            gridDimY: y,
            gridDimZ: z,
            blockDimX: width,
            blockDimY: height,
            blockDimZ: depth,
            sharedMemBytes: shared_bytes,
            kernelParams: parameters.as_mut_ptr().cast(),
            extra: ptr::null_mut(),
            kern: ptr::null_mut(),
            ctx: ptr::null_mut(),
        })
    }

    pub(super) fn start(&self, stream: &Open) -> Result<(), Error> {
        // SAFETY: the description is whole, and the launch holds the code and the memory.
        self.describe(|grid| unsafe {
            call!(
                stream,
                cuLaunchKernel(
                    grid.func,
                    grid.gridDimX,
                    grid.gridDimY,
                    grid.gridDimZ,
                    grid.blockDimX,
                    grid.blockDimY,
                    grid.blockDimZ,
                    grid.sharedMemBytes,
                    stream.handle,
                    grid.kernelParams,
                    grid.extra,
                )
            )
        })
    }
}

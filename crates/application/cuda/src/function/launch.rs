//! Launches.

use std::env;
use std::ffi::c_void;
use std::hash::BuildHasher;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;

use heddle_abi::Pace;
use heddle_runtime::{ArgumentBlock, Command, Grid};
use rustc_hash::FxBuildHasher;

use super::Function;
use crate::device::{MAX_BLOCK, MAX_GRID};
use crate::edge::sys::CUlaunchAttributeID::*;
use crate::edge::sys::{CUlaunchAttribute, CUlaunchConfig};
use crate::edge::*;
use crate::stream::{DefaultStream, Stream, StreamName};
use crate::{driver, memory};

/// Whether each launch waits for its kernel, which shows which one fails.
static BLOCKING: LazyLock<bool> =
    LazyLock::new(|| env::var_os("CUDA_LAUNCH_BLOCKING").is_some_and(|value| value == "1"));

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) grid: [u32; 3],
    pub(super) block: [u32; 3],
    pub(super) dynamic_bytes: u32,
}

pub(super) enum Parameters<'a> {
    /// A pointer to each.
    Listed(In<'a, *mut c_void>),
    /// All of them, as the kernel lays them out.
    Packed(&'a [u8]),
}

impl<'a> Parameters<'a> {
    #[inline]
    fn of(list: In<'a, *mut c_void>, extra: In<'a, *mut c_void>) -> CuResult<Self> {
        let packed = if extra.is_null() { &[] } else { packed_in(&extra)? };
        require!(packed.is_empty() || list.is_null(), "the parameters are both listed and packed");
        Ok(if list.is_null() { Self::Packed(packed) } else { Self::Listed(list) })
    }
}

/// `extra` holds pairs of a name and a value, and then a name that ends it.
fn packed_in<'a>(extra: &In<'a, *mut c_void>) -> CuResult<&'a [u8]> {
    let (mut buffer, mut size) = (None, 0);
    for index in (0..).step_by(2) {
        // SAFETY: the list has not ended yet, and each value is what its name says.
        unsafe {
            let value = || extra.at(index + 1).follow();
            match u32::try_from(extra.at(index).get()?.addr()) {
                Ok(sys::CU_LAUNCH_PARAM_END_AS_INT) => break,
                Ok(sys::CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) => buffer = Some(value()?),
                Ok(sys::CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT) => size = value()?.cast().get()?,
                _ => refuse!(CUDA_ERROR_INVALID_VALUE, "extra[{index}] is no name"),
            }
        }
    }
    // SAFETY: the application says how large the buffer is.
    buffer.filter(|_| size > 0).map_or(Ok(&[]), |buffer| unsafe { buffer.bytes(size) })
}

impl Function {
    #[inline]
    pub(super) fn launch(
        &self,
        stream: &Stream,
        shape: Shape,
        parameters: Parameters,
    ) -> CuResult<()> {
        let is_at_home = self.context == stream.context;
        require!(is_at_home, CUDA_ERROR_INVALID_HANDLE, "the function is another context's");
        let grid = self.grid_of(shape)?;
        let arguments = self.pack(parameters, shape.dynamic_bytes)?;
        let is_unpredictable = self.is_unpredictable(&arguments);
        let shared_bytes = u64::from(self.entry.static_shared_bytes() + shape.dynamic_bytes);
        let mut launch = self.entry.inner.launch_packed(
            arguments,
            shared_bytes,
            memory::largest_bytes(),
            &grid,
        )?;
        launch.is_unpredictable = is_unpredictable;
        let command = Command::Launch(launch);
        if *BLOCKING { stream.perform(command) } else { stream.enqueue(command) }
    }

    #[inline]
    fn grid_of(&self, Shape { grid, mut block, dynamic_bytes }: Shape) -> CuResult<Grid> {
        if let Some(required) = self.entry.description().required_local_size {
            // A block of one thread asks for the required size.
            require!(
                [required, [1; 3]].contains(&block),
                "the kernel needs blocks of {required:?}"
            );
            block = required;
        }
        require!(is_within(grid, MAX_GRID), "the grid is {grid:?}, and the limit {MAX_GRID:?}");
        self.check_block(block)?;
        let room = self.tuning.max_dynamic_bytes(&self.entry);
        require!(
            dynamic_bytes <= room,
            "{dynamic_bytes} bytes of dynamic shared memory pass the function's limit of {room}"
        );
        let global = [0, 1, 2].map(|axis| u64::from(grid[axis]) * u64::from(block[axis]));
        Ok(Grid { dimensions: 3, offset: [0; 3], global, local: Some(block.map(u64::from)) })
    }

    #[inline]
    pub(super) fn check_block(&self, block: [u32; 3]) -> CuResult<()> {
        require!(
            is_within(block, MAX_BLOCK),
            "the block is {block:?}, and the limit {MAX_BLOCK:?}"
        );
        let (threads, limit) = (block.iter().product::<u32>(), self.entry.max_block_threads());
        require!(threads <= limit, "a block has {threads} threads, and the limit is {limit}");
        Ok(())
    }

    #[inline]
    fn pack(&self, given: Parameters, dynamic_bytes: u32) -> CuResult<ArgumentBlock> {
        let (parameters, dynamic) = self.entry.arguments();
        let mut block =
            ArgumentBlock::from_elem(0, self.entry.description().argument_bytes as usize);
        let mut put =
            |at: u32, bytes: &[u8]| block[at as usize..][..bytes.len()].copy_from_slice(bytes);
        match given {
            Parameters::Listed(list) => {
                for (index, parameter) in parameters.iter().enumerate() {
                    // SAFETY: the list points to each parameter of the kernel.
                    let bytes = unsafe { list.at(index).follow()?.bytes(parameter.size as usize) }?;
                    put(parameter.offset, bytes);
                }
            }
            Parameters::Packed(bytes) => {
                let size = parameters.last().map_or(0, |last| last.offset + last.size) as usize;
                require!(size == 0 || !bytes.is_empty(), "the kernel's parameters are missing");
                require!(
                    bytes.len() <= size,
                    CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
                    "the parameters have {} bytes, and the kernel takes {size}",
                    bytes.len()
                );
                put(0, bytes);
            }
        }
        put(dynamic.offset, &dynamic_bytes.to_ne_bytes());
        Ok(block)
    }

    /// The runtime runs a launch inside its call if earlier ones were brief. A program may count on
    /// that call's return, though, to then set a flag that the kernel waits for.
    #[inline]
    fn is_unpredictable(&self, arguments: &[u8]) -> bool {
        match self.entry.description().pace {
            Pace::Fixed => false,
            Pace::Looping => {
                let hash = FxBuildHasher.hash_one(arguments);
                self.last_arguments.swap(hash, Relaxed) != hash
            }
            Pace::Waiting => true,
        }
    }
}

#[inline]
fn is_within(size: [u32; 3], limit: [u32; 3]) -> bool {
    (0..3).all(|axis| (1..=limit[axis]).contains(&size[axis]))
}

#[inline]
fn launch_shape(
    function: Handle<Function>,
    shape: Shape,
    stream: StreamName,
    list: In<*mut c_void>,
    extra: In<*mut c_void>,
) -> CuResult<()> {
    driver::ready_on_this_thread()?;
    let stream = stream.get()?;
    let function = Function::or_kernel_in(function, || Ok(stream.context))?;
    function.launch(&stream, shape, Parameters::of(list, extra)?)
}

#[cu_entry(cuLaunchKernel, cuLaunchKernel_ptsz)]
fn launch(
    function: Handle<Function>,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    dynamic_bytes: u32,
    stream: StreamName,
    parameters: In<*mut c_void>,
    extra: In<*mut c_void>,
) -> CuResult<()> {
    let (grid, block) = ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
    launch_shape(function, Shape { grid, block, dynamic_bytes }, stream, parameters, extra)
}

#[cu_entry(cuLaunchKernelEx, cuLaunchKernelEx_ptsz)]
fn launch_as_configured(
    configuration: In<CUlaunchConfig>,
    function: Handle<Function>,
    parameters: In<*mut c_void>,
    extra: In<*mut c_void>,
    null: DefaultStream,
) -> CuResult<()> {
    let config = driver::ready().and(configuration.get())?;
    // SAFETY: the configuration points to as many attributes as it says.
    let attributes = unsafe { In::new(config.attrs, "attrs") };
    for index in 0..config.numAttrs as usize {
        // SAFETY: as above.
        check_attribute(&unsafe { attributes.at(index) }.copy()?)?;
    }
    let shape = Shape {
        grid: [config.gridDimX, config.gridDimY, config.gridDimZ],
        block: [config.blockDimX, config.blockDimY, config.blockDimZ],
        dynamic_bytes: config.sharedMemBytes,
    };
    launch_shape(function, shape, null.0.sibling(config.hStream.addr()), parameters, extra)
}

impl Plain for CUlaunchConfig {}

fn check_attribute(attribute: &Unchecked<CUlaunchAttribute>) -> CuResult<()> {
    let id = field!(attribute, CUlaunchAttribute.id as u32);
    let value = field!(attribute, CUlaunchAttribute.value as [u32; 3]);
    let lacking = by_number!(id, {
        // These only tune a GPU. A kernel that may start early may also start in its turn.
        CU_LAUNCH_ATTRIBUTE_IGNORE
            | CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW
            | CU_LAUNCH_ATTRIBUTE_PRIORITY
            | CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION
            | CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE
            | CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION
            | CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT
            | CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP
            | CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN
            | CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING => None,
        CU_LAUNCH_ATTRIBUTE_COOPERATIVE => (value[0] != 0).then_some("cooperative launches"),
        CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION =>
            value.iter().any(|&blocks| blocks > 1).then_some("clusters"),
        CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT
            | CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT => Some("events within a launch"),
        CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE => Some("graphs"),
    } else refuse!(CUDA_ERROR_INVALID_VALUE, "{id} is no attribute of a launch"));
    lacking.map_or(Ok(()), |what| refuse!(CUDA_ERROR_NOT_SUPPORTED, "Heddle has no {what}"))
}

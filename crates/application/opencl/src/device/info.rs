//! What a device says of itself.

use heddle_abi::LANGUAGE_EXTENSIONS;
use opencl_sys::*;

use super::{Device, spirv};
use crate::edge::*;
use crate::image::layout::{MAX_2D_SIDE, MAX_3D_SIDE, MAX_BUFFER_PIXELS, MAX_LAYERS};
use crate::platform::{self, Platform, versioned, versioned_extensions};
use crate::pointer::{svm, usm};
use crate::{command_buffer, queue};

const FEATURE_PREFIX: &str = "__opencl_c_";

/// What float, double and half all have.
const FLOATING_POINT: cl_device_fp_config = CL_FP_DENORM
    | CL_FP_INF_NAN
    | CL_FP_ROUND_TO_NEAREST
    | CL_FP_ROUND_TO_ZERO
    | CL_FP_ROUND_TO_INF
    | CL_FP_FMA;

// `cl_ext_float_atomics`, which `opencl_sys` lacks.
const CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4231;
const CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4232;
const CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4233;
/// Loads and stores, sums, and minima and maxima: first in global and then in local memory.
const ALL_FLOAT_ATOMICS: cl_bitfield = 0b111 | 0b111 << 16;

/// These rest on one address space for the host and the device.
const CPU_EXTENSIONS: [&str; 2] =
    ["cl_ext_buffer_device_address", "cl_intel_unified_shared_memory"];

fn extensions(device: &Device) -> Vec<&'static str> {
    let language = LANGUAGE_EXTENSIONS.iter().filter(|name| !name.starts_with(FEATURE_PREFIX));
    let api = platform::EXTENSIONS.iter().chain(&["cl_khr_image2d_from_buffer"]);
    let own = CPU_EXTENSIONS.iter().filter(|_| !device.is_gpu());
    api.chain(own).chain(spirv::EXTENSIONS).chain(language).copied().collect()
}

fn features() -> impl Iterator<Item = &'static str> {
    LANGUAGE_EXTENSIONS.iter().copied().filter(|name| name.starts_with(FEATURE_PREFIX))
}

fn has_feature(name: &str) -> bool {
    features().any(|feature| feature.strip_prefix(FEATURE_PREFIX) == Some(name))
}

/// The least that OpenCL 3.0 allows, and what the language's features add.
fn atomic_capabilities() -> cl_device_atomic_capabilities {
    let optional = [
        ("atomic_order_acq_rel", CL_DEVICE_ATOMIC_ORDER_ACQ_REL),
        ("atomic_order_seq_cst", CL_DEVICE_ATOMIC_ORDER_SEQ_CST),
        ("atomic_scope_device", CL_DEVICE_ATOMIC_SCOPE_DEVICE),
        ("atomic_scope_all_devices", CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES),
    ];
    let least = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
    optional.iter().filter(|(name, _)| has_feature(name)).fold(least, |all, (_, bit)| all | bit)
}

#[cl_entry(clGetDeviceInfo)]
fn info(device: Handle<Device>, param_name: cl_device_info, out: InfoOut) -> ClResult<()> {
    let facts = device.description();
    match param_name {
        // Identity.
        CL_DEVICE_TYPE => out.put(device.device_type()),
        CL_DEVICE_NAME => out.put_text(&facts.name),
        CL_DEVICE_VENDOR => out.put_text(&facts.vendor),
        CL_DEVICE_VENDOR_ID => out.put(facts.vendor_id),
        CL_DEVICE_PLATFORM => out.put(Platform::get().raw()),
        CL_DEVICE_PROFILE => out.put_text(platform::PROFILE),
        CL_DEVICE_VERSION => out.put_text(platform::VERSION),
        CL_DEVICE_NUMERIC_VERSION => out.put(platform::NUMERIC_VERSION),
        CL_DRIVER_VERSION => out.put_text(env!("CARGO_PKG_VERSION")),
        // The answer must look like a date. No version has passed Khronos's process.
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => out.put_text("v0000-01-01-00"),
        CL_DEVICE_AVAILABLE | CL_DEVICE_COMPILER_AVAILABLE | CL_DEVICE_LINKER_AVAILABLE => {
            out.put_bool(true)
        }
        CL_DEVICE_UUID => out.put_slice(&facts.uuid),
        CL_DRIVER_UUID => out.put_slice(&heddle_runtime::uuid_of(platform::VERSION)),
        // These identify a device only on Windows.
        CL_DEVICE_LUID_VALID => out.put_bool(false),
        CL_DEVICE_LUID => out.put_slice(&[0_u8; CL_LUID_SIZE_KHR]),
        CL_DEVICE_NODE_MASK => out.put(0_u32),

        // Sub-devices.
        CL_DEVICE_REFERENCE_COUNT if device.parent.is_none() => out.put(1_u32),
        CL_DEVICE_REFERENCE_COUNT => out.put(device.reference_count()),
        CL_DEVICE_PARENT_DEVICE => {
            out.put(device.parent.as_ref().map_or(std::ptr::null_mut(), Shared::raw))
        }
        CL_DEVICE_PARTITION_TYPE => out.put_slice(&device.partition),
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES if !device.is_divisible() => out.put(0_u32),
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES => out.put(facts.compute_units),
        CL_DEVICE_PARTITION_PROPERTIES => out.put_slice(&device.schemes()),
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN => out.put(device.affinity_domains()),

        // The language. Only a device with all of OpenCL C 2.0 may give a higher version as text.
        CL_DEVICE_OPENCL_C_VERSION => out.put_text(format!("OpenCL C 1.2 {}", platform::NAME)),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => {
            let entry = |(major, minor)| versioned(["OpenCL C"], make_version(major, minor, 0));
            out.put_slice(&[(1, 0), (1, 1), (1, 2), (3, 0), (3, 1)].map(entry).concat())
        }
        CL_DEVICE_OPENCL_C_FEATURES => out.put_slice(&versioned(features(), make_version(3, 0, 0))),
        CL_DEVICE_EXTENSIONS => out.put_text(extensions(&device).join(" ")),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => {
            out.put_slice(&versioned_extensions(extensions(&device)))
        }
        CL_DEVICE_SINGLE_FP_CONFIG => out.put(FLOATING_POINT | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
        CL_DEVICE_DOUBLE_FP_CONFIG | CL_DEVICE_HALF_FP_CONFIG => out.put(FLOATING_POINT),
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => out.put(atomic_capabilities()),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => {
            let for_fences = CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM;
            out.put(atomic_capabilities() | for_fences)
        }
        CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT
        | CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT
        | CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT => out.put(ALL_FLOAT_ATOMICS),
        CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES => out.put(
            CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT
                | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED,
        ),
        // None of the six kinds is faster than the same arithmetic written out.
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT
        | opencl_sys::CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED => {
            out.put_slice(&[CL_FALSE; 6])
        }
        CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT => {
            out.put_bool(has_feature("generic_address_space"))
        }
        CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT => {
            out.put_bool(has_feature("work_group_collective_functions"))
        }
        CL_DEVICE_PRINTF_BUFFER_SIZE => out.put(1_usize << 20),
        CL_DEVICE_MAX_PARAMETER_SIZE => out.put(4096_usize),

        CL_DEVICE_IL_VERSION
        | CL_DEVICE_ILS_WITH_VERSION
        | CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS
        | CL_DEVICE_SPIRV_EXTENSIONS
        | CL_DEVICE_SPIRV_CAPABILITIES => spirv::info(param_name, out),

        // Execution.
        CL_DEVICE_MAX_COMPUTE_UNITS => out.put(facts.compute_units),
        CL_DEVICE_MAX_CLOCK_FREQUENCY => out.put(facts.clock_mhz),
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => out.put(3_u32),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => {
            out.put_slice(&facts.max_group_sides.map(|side| side as usize))
        }
        CL_DEVICE_MAX_WORK_GROUP_SIZE => out.put(facts.max_group_items as usize),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => {
            out.put(facts.vector_bytes as usize / size_of::<f32>())
        }
        CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT => out.put_bool(true),
        CL_DEVICE_SUB_GROUP_SIZES_INTEL => {
            out.put_slice(&Vec::from_iter(facts.sub_group_sizes.iter().map(|&n| n as usize)))
        }
        CL_DEVICE_MAX_NUM_SUB_GROUPS => {
            out.put(facts.max_group_items as u32 / facts.sub_group_sizes[0])
        }
        // A sub-group that spins on memory gives way to the others of its work-group.
        CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => out.put_bool(true),
        CL_DEVICE_EXECUTION_CAPABILITIES if device.is_gpu() => out.put(CL_EXEC_KERNEL),
        CL_DEVICE_EXECUTION_CAPABILITIES => out.put(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL),
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => out.put(queue::SUPPORTED_PROPERTIES),
        CL_DEVICE_PROFILING_TIMER_RESOLUTION => out.put(1_usize),
        CL_DEVICE_PREFERRED_INTEROP_USER_SYNC => out.put_bool(true),
        // A work-item is one lane, as on a GPU, so a program gains nothing by widening its types.
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR..=CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR..=CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF => out.put(1_u32),

        // Memory.
        CL_DEVICE_ADDRESS_BITS => out.put(usize::BITS),
        CL_DEVICE_ENDIAN_LITTLE => out.put_bool(cfg!(target_endian = "little")),
        CL_DEVICE_HOST_UNIFIED_MEMORY => out.put_bool(!device.is_gpu()),
        CL_DEVICE_ERROR_CORRECTION_SUPPORT => out.put_bool(false),
        CL_DEVICE_GLOBAL_MEM_SIZE => out.put(facts.memory_bytes),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE => out.put(facts.max_allocation_bytes),
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => out.put(8 * facts.memory_align as u32),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => out.put(facts.memory_align as u32),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => out.put(CL_READ_WRITE_CACHE),
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => out.put(facts.cache_bytes),
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => out.put(facts.cache_line_bytes),
        // Constants and variables are ordinary memory. These are sizes that programs can plan around.
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => out.put(facts.max_allocation_bytes.min(64 << 20)),
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => {
            out.put(facts.max_allocation_bytes.min(256 << 20) as usize)
        }
        CL_DEVICE_MAX_CONSTANT_ARGS => out.put(64_u32),
        CL_DEVICE_LOCAL_MEM_TYPE => out.put(if device.is_gpu() { CL_LOCAL } else { CL_GLOBAL }),
        CL_DEVICE_LOCAL_MEM_SIZE => out.put(facts.local_bytes),
        // Zero stands for the natural alignment.
        CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => out.put(0_u32),
        CL_DEVICE_SVM_CAPABILITIES => out.put(svm::capabilities(&device)),
        CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL..=CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL => {
            out.put(if device.is_gpu() { 0 } else { usm::CAPABILITIES })
        }

        // Command buffers.
        CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR => out.put(command_buffer::CAPABILITIES),
        CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR => {
            out.put(queue::SUPPORTED_PROPERTIES)
        }
        CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR => out.put(0_u64),
        CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR => out.put(command_buffer::mutable::FIELDS),

        // Images.
        CL_DEVICE_IMAGE_SUPPORT => out.put_bool(true),
        CL_DEVICE_MAX_READ_IMAGE_ARGS => out.put(128_u32),
        CL_DEVICE_MAX_WRITE_IMAGE_ARGS | CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS => out.put(64_u32),
        CL_DEVICE_MAX_SAMPLERS => out.put(32_u32),
        CL_DEVICE_IMAGE2D_MAX_WIDTH | CL_DEVICE_IMAGE2D_MAX_HEIGHT => out.put(MAX_2D_SIDE),
        CL_DEVICE_IMAGE3D_MAX_WIDTH
        | CL_DEVICE_IMAGE3D_MAX_HEIGHT
        | CL_DEVICE_IMAGE3D_MAX_DEPTH => out.put(MAX_3D_SIDE),
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => out.put(MAX_LAYERS),
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => out.put(MAX_BUFFER_PIXELS),
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => out.put(1_u32),

        _ => absent_feature(param_name, out),
    }
}

/// The answers that the specification gives for optional features that a device lacks.
fn absent_feature(param_name: cl_device_info, out: InfoOut) -> ClResult<()> {
    match param_name {
        CL_DEVICE_PIPE_SUPPORT => out.put_bool(false),
        CL_DEVICE_MAX_PIPE_ARGS
        | CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS
        | CL_DEVICE_PIPE_MAX_PACKET_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        | CL_DEVICE_MAX_ON_DEVICE_QUEUES
        | CL_DEVICE_MAX_ON_DEVICE_EVENTS => out.put(0_u32),
        CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES | CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES => {
            out.put(0_u64)
        }
        CL_DEVICE_BUILT_IN_KERNELS => out.put_text(""),
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION => out.put_slice::<u8>(&[]),
        _ => unknown_query(param_name),
    }
}

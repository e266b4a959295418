//! The SPIR-V that a device takes. Most of it follows from what OpenCL C has.

use std::ffi::{CStr, c_void};

use heddle_abi::LANGUAGE_EXTENSIONS;
use opencl_sys::*;
use spirv::Capability::{self, *};

use crate::edge::*;
use crate::platform::versioned;

/// `cl_khr_spirv_extended_debug_info` is left out, because the CTS rejects a name that is not on
/// its list. The query of instruction sets still shows that such modules are accepted.
pub const EXTENSIONS: &[&str] = &[
    "cl_khr_expect_assume",
    "cl_khr_il_program",
    "cl_khr_spirv_linkonce_odr",
    "cl_khr_spirv_no_integer_wrap_decoration",
    "cl_khr_spirv_queries",
];

const MINOR_VERSIONS: [u32; 5] = [0, 1, 2, 3, 4];
const INSTRUCTION_SETS: [&CStr; 2] = [c"OpenCL.std", c"OpenCL.DebugInfo.100"];

/// SPIR-V's extensions and capabilities.
type Support = (&'static [&'static CStr], &'static [Capability]);

const ALWAYS: Support = (
    &[
        c"SPV_KHR_expect_assume",
        c"SPV_KHR_linkonce_odr",
        c"SPV_KHR_no_integer_wrap_decoration",
        c"SPV_KHR_non_semantic_info",
    ],
    &[Addresses, ExpectAssumeKHR, Float16Buffer, Int8, Int16, Int64, Kernel, Linkage, Vector16],
);

/// What comes with each extension or feature of OpenCL C.
const WITH: &[(&str, Support)] = &[
    ("cl_khr_fp16", (&[], &[Float16])),
    ("cl_khr_fp64", (&[], &[Float64])),
    ("cl_khr_int64_base_atomics", (&[], &[Int64Atomics])),
    (
        "__opencl_c_images",
        (&[], &[Image1D, ImageBasic, ImageBuffer, LiteralSampler, Sampled1D, SampledBuffer]),
    ),
    ("__opencl_c_read_write_images", (&[], &[ImageReadWrite])),
    ("__opencl_c_generic_address_space", (&[], &[GenericPointer])),
    ("cl_khr_extended_bit_ops", (&[c"SPV_KHR_bit_instructions"], &[BitInstructions])),
    (
        "cl_khr_integer_dot_product",
        (
            &[c"SPV_KHR_integer_dot_product"],
            &[DotProduct, DotProductInput4x8Bit, DotProductInput4x8BitPacked],
        ),
    ),
    ("cl_khr_subgroups", (&[], &[Groups, SubgroupDispatch])),
    ("cl_khr_subgroup_ballot", (&[], &[GroupNonUniformBallot])),
    ("cl_khr_subgroup_clustered_reduce", (&[], &[GroupNonUniformClustered])),
    ("cl_khr_subgroup_non_uniform_arithmetic", (&[], &[GroupNonUniformArithmetic])),
    ("cl_khr_subgroup_non_uniform_vote", (&[], &[GroupNonUniform, GroupNonUniformVote])),
    ("cl_khr_subgroup_rotate", (&[c"SPV_KHR_subgroup_rotate"], &[GroupNonUniformRotateKHR])),
    ("cl_khr_subgroup_shuffle", (&[], &[GroupNonUniformShuffle])),
    ("cl_khr_subgroup_shuffle_relative", (&[], &[GroupNonUniformShuffleRelative])),
    (
        "cl_ext_float_atomics",
        (
            &[
                c"SPV_EXT_shader_atomic_float16_add",
                c"SPV_EXT_shader_atomic_float_add",
                c"SPV_EXT_shader_atomic_float_min_max",
            ],
            &[
                AtomicFloat16AddEXT,
                AtomicFloat16MinMaxEXT,
                AtomicFloat32AddEXT,
                AtomicFloat32MinMaxEXT,
                AtomicFloat64AddEXT,
                AtomicFloat64MinMaxEXT,
            ],
        ),
    ),
];

pub fn info(param_name: cl_device_info, out: InfoOut) -> ClResult<()> {
    let optional = WITH.iter().filter(|(feature, _)| LANGUAGE_EXTENSIONS.contains(feature));
    let supported = optional.map(|(_, support)| *support).chain([ALWAYS]);
    let address = |name: &&CStr| name.as_ptr().cast_mut().cast::<c_void>();
    match param_name {
        CL_DEVICE_IL_VERSION => {
            out.put_text(MINOR_VERSIONS.map(|minor| format!("SPIR-V_1.{minor}")).join(" "))
        }
        CL_DEVICE_ILS_WITH_VERSION => {
            let entry = |minor| versioned(["SPIR-V"], make_version(1, minor, 0));
            out.put_slice(&MINOR_VERSIONS.map(entry).concat())
        }
        CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS => {
            out.put_slice(&INSTRUCTION_SETS.each_ref().map(address))
        }
        CL_DEVICE_SPIRV_EXTENSIONS => {
            out.put_slice(&Vec::from_iter(supported.flat_map(|(names, _)| names).map(address)))
        }
        CL_DEVICE_SPIRV_CAPABILITIES => {
            let capabilities = supported.flat_map(|(_, capabilities)| capabilities);
            out.put_slice(&Vec::from_iter(capabilities.map(|&capability| capability as cl_uint)))
        }
        _ => unknown_query(param_name),
    }
}

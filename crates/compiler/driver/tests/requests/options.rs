use heddle_abi::{Failure, LANGUAGE_EXTENSIONS};

use crate::{assert_fails, build, holds, program};

#[test]
fn the_default_language_is_opencl_c_1_2_on_a_3_0_device() {
    assert!(holds("__OPENCL_C_VERSION__ == 120 && __OPENCL_VERSION__ == 310", ""));
    assert!(holds("__IMAGE_SUPPORT__ && __ENDIAN_LITTLE__ && !defined __SPIR__", ""));
    assert!(holds("__OPENCL_C_VERSION__ == 110", "-cl-std=CL3.0 -cl-std=CL1.1"));
}

#[test]
fn exactly_the_advertised_extensions_have_macros() {
    for extension in LANGUAGE_EXTENSIONS {
        assert!(holds(extension, "-cl-std=CL3.0"), "{extension}");
    }
    assert!(!holds("defined cl_amd_media_ops || defined __opencl_c_pipes", "-cl-std=CL3.0"));
}

#[test]
fn definitions_apply_in_order_and_stay_whole() {
    assert!(holds("A == 1 && B == 7 && !defined C", "-DA -D 'B=3 + 4' -D C -UC"));
    assert!(holds("TWICE(4) == 8", "'-DTWICE(x)=(2 * x)'"));
    assert!(holds("__FAST_RELAXED_MATH__", "-cl-fast-relaxed-math"));
}

#[test]
fn every_standard_option_is_accepted_in_silence() {
    let options = "-cl-single-precision-constant -cl-denorms-are-zero -cl-opt-disable \
        -cl-fp32-correctly-rounded-divide-sqrt -cl-strict-aliasing -cl-uniform-work-group-size \
        -cl-no-subgroup-ifp -cl-mad-enable -cl-no-signed-zeros -cl-unsafe-math-optimizations \
        -cl-finite-math-only -cl-fast-relaxed-math -Werror -cl-kernel-arg-info -g";
    let response = build("kernel void k(global float *x) { *x *= 0.1; }", options);
    assert_eq!(response.log, "");
    assert_eq!(program(response).kernels.len(), 1);
}

#[test]
fn a_bad_option_is_named() {
    for option in
        ["-no-such", "-D", "-I", "-cl-std=CL1.5", "-cl-std=", "stray", "-o", "-é", "-Wl,x"]
    {
        assert_fails(build("", option), Failure::InvalidOptions, option);
    }
}

#[test]
fn each_version_of_the_language_names_itself() {
    for (name, number) in [("1.2", "1_2"), ("2.0", "2_0"), ("3.0", "3_0"), ("3.1", "3_1")] {
        let condition = format!("__OPENCL_C_VERSION__ == CL_VERSION_{number}");
        assert!(holds(&condition, &format!("-cl-std=CL{name}")), "{name}");
    }
}

#[test]
fn pipes_and_enqueueing_from_the_device_are_refused_by_name() {
    let pipe = "kernel void k(read_only pipe int p, global int *o) { read_pipe(p, o); }";
    let idle_pipe = "kernel void k(read_only pipe int p) {}";
    let enqueue = "kernel void k(global int *o) {
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ *o = 1; });
    }";
    for (source, cause) in [(pipe, "pipes"), (idle_pipe, "pipes"), (enqueue, "from the device")] {
        assert_fails(build(source, "-cl-std=CL2.0"), Failure::InvalidProgram, cause);
    }
}

#[test]
fn old_kernels_only_get_warnings() {
    let source = "static twice(int x) { return 2 * x; }
        kernel void k(global float2 *in, global int *out) {
            global float *flat = in;
            long address = flat;
            *out = twice(address);
        }";
    let response = build(source, "");
    assert_eq!(response.log.matches("warning:").count(), 3, "{}", response.log);
    program(response);
    assert_eq!(build(source, "-w").log, "");
    assert_fails(build(source, "-Werror"), Failure::InvalidProgram, "<source>:3:");
}

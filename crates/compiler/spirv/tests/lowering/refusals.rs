use heddle_spirv::{Options, lower};

use crate::assemble;
use crate::functions::{function, loop_and_switch, packed_memory};

#[track_caller]
fn refuses(module: &[u8], cause: &str) {
    let message = lower(module, &Options::default()).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_broken_frame_is_named() {
    let module = assemble("");
    refuses(b"kernel void k() {}", "magic number");
    refuses(&module[..12], "header");
    refuses(&module[..module.len() - 1], "multiple of 4");
    refuses(&module[..module.len() - 4], "passes the module's end");
    refuses(&[&module[..], &[0; 4]].concat(), "is empty");
    refuses(&[&module[..5], &[6], &module[6..]].concat(), "SPIR-V 1.6");
}

#[test]
fn what_the_device_lacks_is_named() {
    for (text, cause) in [
        ("OpMemoryModel Physical32 OpenCL", "Physical32"),
        ("%it = OpTypePipe 0", "OpTypePipe"),
        ("%it = OpTypeInt 24 0", "24 bits"),
        ("%it = OpExtInstImport \"GLSL.std.450\"", "GLSL.std.450"),
        ("OpEntryPoint Fragment %f \"main\"", "Fragment"),
    ] {
        refuses(&assemble(text), cause);
    }
}

#[test]
fn a_faulty_instruction_is_named() {
    for (body, cause) in [
        ("%it = OpIAdd %int %a %later", "is not a value"),
        ("%it = OpIAdd %long %a %b", "do not fit the result's type"),
        ("%it = OpFAdd %int %a %b", "'f' is not well formed"),
        ("%it = OpCompositeExtract %int %a 0", "no member 0"),
        ("%it = OpLoad %int %a 2 3", "alignment 3"),
        ("OpBranch %a", "is not a block"),
        ("%next = OpLabel", "does not end"),
    ] {
        refuses(&assemble(&function("", "%int", body)), cause);
    }
}

#[test]
fn a_small_module_cannot_ask_for_much() {
    let nested = (1..300).map(|at| format!("%t{at} = OpTypeArray %t{} %1\n", at - 1));
    refuses(&assemble(&format!("%t0 = OpTypeStruct\n{}", String::from_iter(nested))), "nest");

    let huge = "%many = OpConstant %int 1000000000\n%row = OpTypeArray %char %many\n";
    refuses(&assemble(&function(huge, "%int", "%it = OpUndef %row")), "too much");
    let sparse = "%record = OpTypeStruct %row %int
                  %zeros = OpConstantNull %row
                  %first = OpConstantComposite %record %zeros %1
                  %pointer = OpTypePointer CrossWorkgroup %record
                  %it = OpVariable %pointer CrossWorkgroup %first";
    refuses(&assemble(&format!("{huge}{sparse}")), "too much");
}

#[test]
fn damage_is_an_error_or_harmless() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for module in [loop_and_switch(), packed_memory()].map(|text| assemble(&text)) {
        for _ in 0..2000 {
            let mut damaged = module.clone();
            damaged[random.usize(..module.len() / 4) * 4] = random.u8(..40);
            refused += usize::from(lower(&damaged, &Options::default()).is_err());
        }
    }
    assert!(refused > 2000, "{refused}");
}

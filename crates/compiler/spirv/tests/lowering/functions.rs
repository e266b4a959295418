use heddle_ir::{Flags, Op};
use heddle_spirv::{Options, lower};

use crate::{assemble, call, int};

/// A function of the `int`s `%a` and `%b`, whose body defines `%it`.
pub fn function(declarations: &str, ty: &str, body: &str) -> String {
    format!(
        "{declarations}
         %f = OpFunction {ty} 0 %signature
         %a = OpFunctionParameter %int
         %b = OpFunctionParameter %int
         %entry = OpLabel
         {body}
         OpReturnValue %it
         OpFunctionEnd"
    )
}

/// Swaps the members of a structure `%a` times, and then picks one by `%b`.
pub fn loop_and_switch() -> String {
    let body = "OpBranch %head
                %done = OpLabel
                OpSwitch %b %join 3 %left 4 %join 5 %join
                %head = OpLabel
                %count = OpPhi %int %0 %entry %next %round %missing %dead
                %now = OpPhi %pair %start %entry %swapped %round
                %x = OpCompositeExtract %int %now 0
                %y = OpCompositeExtract %int %now 1
                %again = OpULessThan %bool %count %a
                OpBranchConditional %again %round %done
                %dead = OpLabel
                OpBranch %head
                %round = OpLabel
                %next = OpIAdd %int %count %1
                %swapped = OpCompositeConstruct %pair %y %x
                OpBranch %head
                %left = OpLabel
                OpBranch %join
                %join = OpLabel
                %it = OpPhi %int %y %done %y %done %x %left";
    function(
        "%pair = OpTypeStruct %int %int\n%start = OpConstantComposite %pair %1 %2",
        "%int",
        body,
    )
}

/// Stores a packed structure and reads it back in parts.
pub fn packed_memory() -> String {
    let types = "OpDecorate %record CPacked
                 %row = OpTypeArray %int2 %2
                 %record = OpTypeStruct %bool %row
                 %zeros = OpConstantNull %record
                 %true = OpConstantTrue %bool
                 %record_pointer = OpTypePointer Function %record
                 %int_pointer = OpTypePointer Function %int
                 %result = OpTypeStruct %bool %int %int";
    let body = "%first = OpVariable %record_pointer Function %zeros
                %second = OpVariable %record_pointer Function
                %some = OpCompositeInsert %record %a %zeros 1 1 0
                %all = OpCompositeInsert %record %true %some 0
                OpStore %first %all
                OpCopyMemory %second %first
                %copy = OpLoad %record %second
                %flag = OpCompositeExtract %bool %copy 0
                %address = OpInBoundsAccessChain %int_pointer %second %1 %b %0
                %number = OpLoad %int %address 2 1
                %size = OpSizeOf %int %first
                %it = OpCompositeConstruct %result %flag %number %size";
    function(types, "%result", body)
}

#[test]
fn phis_take_their_values_at_once_in_any_order_of_blocks() {
    let text = loop_and_switch();
    let results = [[0, 3], [0, 4], [3, 3], [3, 9]].map(|arguments| call(&text, &arguments)[0]);
    assert_eq!(results, [1, 2, 2, 1]);
}

#[test]
fn an_index_that_each_path_computes_is_not_merged() {
    let body = "%is_less = OpULessThan %bool %a %b
                OpBranchConditional %is_less %left %right
                %left = OpLabel
                %row = OpIMul %int %a %b
                %index = OpIAdd %int %row %1
                OpBranch %join
                %right = OpLabel
                %same_row = OpIMul %int %a %b
                %same_index = OpIAdd %int %same_row %1
                %other = OpIAdd %int %same_row %2
                OpBranch %join
                %join = OpLabel
                %alike = OpPhi %int %index %left %same_index %right
                %unlike = OpPhi %int %index %left %other %right
                %it = OpIMul %int %alike %unlike";
    let text = function("", "%int", body);
    assert_eq!([call(&text, &[2, 3]), call(&text, &[3, 2])], [[7 * 7], [7 * 8]]);
    let module = lower(&assemble(&text), &Options::default()).unwrap().module;
    heddle_ir::verify(&module).unwrap();
    let function = &module.functions[module.function_named("f").unwrap()];
    assert_eq!(function[*function.layout.last().unwrap()].params.len(), 1);
}

#[test]
fn aggregates_pass_through_memory() {
    assert_eq!(call(&packed_memory(), &[42, 1]), [1, 42, 17]);
    assert_eq!(call(&packed_memory(), &[42, 0]), [1, 0, 17]);
}

#[test]
fn integer_instructions_without_a_twin_in_the_ir() {
    for (ty, instruction, [a, b], expected) in [
        ("%int", "OpSMod %int %a %b", [-7, 3], &[2][..]),
        ("%int", "OpSMod %int %a %b", [7, -3], &[-2]),
        ("%int", "OpSMod %int %a %b", [-6, 3], &[0]),
        ("%pair", "OpIAddCarry %pair %a %b", [-1, 3], &[2, 1]),
        ("%pair", "OpISubBorrow %pair %a %b", [1, 3], &[-2, 1]),
        ("%int", "OpSDot %int %a %b 0", [0x01ff, 0x03fe], &[5]),
        ("%int", "OpUDot %int %a %b 0", [0x01ff, 0x03fe], &[255 * 254 + 3]),
        ("%int", "OpSUDot %int %a %b 0", [0x01ff, 0x03fe], &[-251]),
        ("%int", "OpSDotAccSat %int %a %a %b 0", [2, i32::MAX - 1], &[i32::MAX]),
        ("%char", "OpBitCount %char %a", [-1, 0], &[32]),
    ] {
        let text = function("%pair = OpTypeStruct %int %int", ty, &format!("%it = {instruction}"));
        let expected: Vec<_> = expected.iter().copied().map(int).collect();
        assert_eq!(call(&text, &[int(a), int(b)]), expected, "{instruction}");
    }
}

#[test]
fn decorations_and_lines_reach_the_instructions() {
    let declarations = r#"%file = OpString "sums.cl"
                          OpDecorate %group NoSignedWrap
                          %group = OpDecorationGroup
                          OpGroupDecorate %group %sum
                          OpDecorate %it FPFastMathMode 1
                          OpDecorate %it 999999 1 2 3"#;
    let body = "OpLine %file 12 1
                %sum = OpIAdd %int %a %b
                OpNoLine
                %real = OpBitcast %float %sum
                %it = OpFMul %float %real %real";
    let options = Options { fast_math: Flags::NO_SIGNED_ZEROS, ..Options::default() };
    let module =
        lower(&assemble(&function(declarations, "%float", body)), &options).unwrap().module;
    let function = &module.functions[module.function_named("f").unwrap()];
    let insts = function.all_insts().into_iter().map(|inst| &function[inst]);
    let binaries = insts.filter(|inst| matches!(inst.op, Op::Binary(_)));
    assert_eq!(
        Vec::from_iter(binaries.map(|inst| (inst.flags, inst.location.line))),
        [(Flags::NO_SIGNED_WRAP, 12), (Flags::NO_NANS | Flags::NO_SIGNED_ZEROS, 0)]
    );
    assert_eq!(module.files, ["sums.cl"]);
}

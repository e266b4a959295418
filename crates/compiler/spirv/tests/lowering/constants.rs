use heddle_ir::Symbol;
use heddle_spirv::{Options, lower, specialization_constants};

use crate::{assemble, call, call_with, int};

/// A module whose function gives the constant `%it`.
fn giving(ty: &str, constants: &str) -> String {
    format!(
        "{constants}
         %f = OpFunction {ty} 0 %signature
         %entry = OpLabel
         OpReturnValue %it
         OpFunctionEnd"
    )
}

#[test]
fn operations_on_constants_are_computed() {
    let operands = "%seven = OpConstant %int 7
                    %minus_three = OpConstant %int -3
                    %pair = OpConstantComposite %int2 %seven %minus_three
                    %real = OpConstant %float -7.5
                    %two = OpConstant %float 2.0
                    %past_a_tie = OpConstant %double 1 0x3ff00200
                    %false = OpConstantFalse %bool";
    let real = |number: f32| vec![u64::from(number.to_bits())];
    for (ty, operation, expected) in [
        ("%int", "SMod %seven %minus_three", vec![int(-2)]),
        ("%int", "SRem %seven %minus_three", vec![1]),
        ("%int", "SDiv %seven %0", vec![0]),
        ("%int", "ShiftRightArithmetic %minus_three %1", vec![int(-2)]),
        ("%bool", "SLessThan %minus_three %seven", vec![1]),
        ("%bool", "ULessThan %minus_three %seven", vec![0]),
        ("%bool", "LogicalNot %false", vec![1]),
        ("%long", "SConvert %minus_three", vec![-3i64 as u64]),
        ("%char", "UConvert %minus_three", vec![253]),
        ("%int", "Select %false %1 %2", vec![2]),
        ("%int2", "IMul %pair %pair", vec![49, 9]),
        ("%int3", "VectorShuffle %pair %pair 3 0 2", vec![int(-3), 7, 7]),
        ("%int2", "CompositeInsert %2 %pair 1", vec![7, 2]),
        ("%long", "Bitcast %pair", vec![int(-3) << 32 | 7]),
        ("%float", "FMod %real %two", real(0.5)),
        ("%float", "FRem %real %two", real(-1.5)),
        ("%float", "ConvertSToF %minus_three", real(-3.0)),
        ("%int", "ConvertFToS %real", vec![int(-7)]),
        ("%half", "FConvert %past_a_tie", vec![0x3c01]),
    ] {
        let text = giving(ty, &format!("{operands}\n%it = OpSpecConstantOp {ty} {operation}"));
        assert_eq!(call(&text, &[]), expected, "{operation}");
    }
}

#[test]
fn a_specialized_constant_sizes_an_array() {
    let text = giving(
        "%row",
        "OpDecorate %count SpecId 5
         OpDecorate %doubles SpecId 9
         %count = OpSpecConstant %int 1
         %doubles = OpSpecConstantFalse %bool
         %factor = OpSpecConstantOp %int Select %doubles %2 %1
         %length = OpSpecConstantOp %int IMul %count %factor
         %row = OpTypeArray %int %length
         %it = OpConstantNull %row",
    );
    assert_eq!(specialization_constants(&assemble(&text)).unwrap(), [(5, 4), (9, 1)].into());
    assert_eq!(call(&text, &[]).len(), 1);
    let options = Options { constants: [(5, 3), (9, 2)].into(), ..Options::default() };
    assert_eq!(call_with(&text, &options, &[]).len(), 6);
}

#[test]
fn a_variable_starts_with_numbers_padding_and_addresses() {
    let text = "%row = OpTypeArray %int3 %2
                %table_pointer = OpTypePointer CrossWorkgroup %row
                %int_pointer = OpTypePointer CrossWorkgroup %int
                %table = OpVariable %table_pointer CrossWorkgroup
                %inside = OpSpecConstantOp %int_pointer InBoundsPtrAccessChain %table %0 %1 %2
                %record = OpTypeStruct %char %int_pointer %int
                %letter = OpConstant %char 65
                %first = OpConstantComposite %record %letter %inside %0
                %record_pointer = OpTypePointer CrossWorkgroup %record
                %it = OpVariable %record_pointer CrossWorkgroup %first";
    let module = lower(&assemble(text), &Options::default()).unwrap().module;
    let [(table, _), (_, record)] = Vec::from_iter(&module.globals)[..] else { panic!("two") };
    assert_eq!((record.size, record.align), (24, 8));
    assert_eq!(record.bytes, [65u64, 16 + 8].map(u64::to_le_bytes).concat());
    assert_eq!(record.addresses, [(8, Symbol::Global(table))]);
}

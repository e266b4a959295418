//! Assembles as much of `spirv-as`'s syntax as these tests use. Masks are numbers, and a number is
//! one word.

use rspirv::grammar::INSTRUCTION_TABLE;
use rspirv::spirv::*;

/// What each module starts with. Heddle does not mind the order of annotations and types.
const PRELUDE: &str = r#"
    OpMemoryModel Physical64 OpenCL
    OpDecorate %f LinkageAttributes "f" Export
    %void = OpTypeVoid
    %bool = OpTypeBool
    %char = OpTypeInt 8 0
    %int = OpTypeInt 32 0
    %long = OpTypeInt 64 0
    %half = OpTypeFloat 16
    %float = OpTypeFloat 32
    %double = OpTypeFloat 64
    %int2 = OpTypeVector %int 2
    %int3 = OpTypeVector %int 3
    %signature = OpTypeFunction %void
    %0 = OpConstant %int 0
    %1 = OpConstant %int 1
    %2 = OpConstant %int 2
"#;

pub fn assemble(text: &str) -> Vec<u8> {
    let mut ids = Vec::new();
    let mut words = vec![MAGIC_NUMBER, 0x0001_0400, 0, 0, 0];
    for line in PRELUDE.lines().chain(text.lines()) {
        let (result, tokens) = match Vec::from_iter(line.split_whitespace()).as_slice() {
            [] => continue,
            [result, "=", rest @ ..] => (Some(*result), rest.to_vec()),
            all => (None, all.to_vec()),
        };
        let op = opcode(&tokens[0][2..]).expect(line);
        let mut tokens = tokens[1..].to_vec();
        if let Some(result) = result {
            let first = INSTRUCTION_TABLE.get(op).operands[0].kind;
            tokens.insert((first == rspirv::grammar::OperandKind::IdResultType).into(), result);
        }
        let operands: Vec<_> = tokens.iter().flat_map(|token| operand(token, &mut ids)).collect();
        words.push((operands.len() as u32 + 1) << 16 | op as u32);
        words.extend(operands);
    }
    words[3] = ids.len() as u32 + 1;
    words.into_iter().flat_map(u32::to_ne_bytes).collect()
}

fn opcode(name: &str) -> Option<Op> {
    INSTRUCTION_TABLE.iter().find(|entry| entry.opname == name).map(|entry| entry.opcode)
}

fn operand<'t>(token: &'t str, ids: &mut Vec<&'t str>) -> Vec<u32> {
    if token.starts_with('"') {
        let mut bytes = token.trim_matches('"').as_bytes().to_vec();
        bytes.resize(bytes.len() / 4 * 4 + 4, 0);
        return bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    }
    if token.starts_with('%') {
        if !ids.contains(&token) {
            ids.push(token);
        }
        return vec![ids.iter().position(|id| *id == token).unwrap() as u32 + 1];
    }
    macro_rules! enumerant {
        ($($kind:ty),+) => { None$(.or(token.parse::<$kind>().ok().map(|it| it as u32)))+ };
    }
    let word = (token.parse::<i64>().ok().map(|number| number as u32))
        .or(token.strip_prefix("0x").and_then(|digits| u32::from_str_radix(digits, 16).ok()))
        .or(token.parse().ok().map(f32::to_bits))
        .or(enumerant!(AddressingModel, MemoryModel, ExecutionModel, StorageClass, Decoration))
        .or(enumerant!(ExecutionMode, LinkageType, FPRoundingMode))
        .or(opcode(token).map(|op| op as u32));
    vec![word.expect(token)]
}

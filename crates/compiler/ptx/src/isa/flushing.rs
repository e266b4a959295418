//! Finds the kernels that can leave flushing to the processor.
//!
//! With NVIDIA's fast math, every `f32` instruction has `.ftz`, and testing each result costs
//! several times the arithmetic. A kernel that has no use for subnormal numbers at all is instead
//! launched in the mode that flushes them, which decides what is subnormal just as a GPU does.

use crate::syntax::{Instruction, Statement};
use crate::types::Type;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Wish {
    Indifferent,
    Flush,
    Keep,
}

pub fn flushes_throughout(kernel: &[Statement]) -> bool {
    strongest_wish(kernel) == Wish::Flush
}

fn strongest_wish(statements: &[Statement]) -> Wish {
    let wishes = statements.iter().map(|statement| match statement {
        Statement::Instruction(instruction) => wish(instruction),
        Statement::Block(inner) => strongest_wish(inner),
        _ => Wish::Indifferent,
    });
    wishes.max().unwrap_or(Wish::Indifferent)
}

fn wish(Instruction { opcode, modifiers, .. }: &Instruction) -> Wish {
    let has = |name| modifiers.contains(&name);
    let types = || modifiers.iter().filter_map(|name| Type::named(name));
    match *opcode {
        "call" => Wish::Keep,
        "mov" | "ld" | "ldu" | "st" | "selp" | "copysign" => Wish::Indifferent,
        _ if !types().any(Type::is_float) => Wish::Indifferent,
        _ if types().any(|ty| ty.is_float() && ty != Type::F32) => Wish::Keep,
        // Directed rounding looks at errors that are far smaller than the result.
        _ if has("rz") || has("rm") || has("rp") => Wish::Keep,
        _ if has("ftz") => Wish::Flush,
        "cvt" if types().next_back().is_some_and(|from| !from.is_float()) => Wish::Indifferent,
        // In global memory these flush anyway.
        "atom" | "red" if has("global") => Wish::Indifferent,
        _ => Wish::Keep,
    }
}

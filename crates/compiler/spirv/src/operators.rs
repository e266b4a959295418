//! The instructions that are one operation of the IR, in functions and in constants alike.

use heddle_ir::{Binary, Compare};
use rspirv::spirv::Op;

pub fn binary(op: Op) -> Option<Binary> {
    Some(match op {
        Op::IAdd => Binary::Add,
        Op::ISub => Binary::Sub,
        Op::IMul => Binary::Mul,
        Op::SDiv => Binary::SDiv,
        Op::UDiv => Binary::UDiv,
        Op::SRem => Binary::SRem,
        Op::UMod => Binary::URem,
        Op::BitwiseAnd | Op::LogicalAnd => Binary::And,
        Op::BitwiseOr | Op::LogicalOr => Binary::Or,
        Op::BitwiseXor => Binary::Xor,
        Op::ShiftLeftLogical => Binary::Shl,
        Op::ShiftRightLogical => Binary::LShr,
        Op::ShiftRightArithmetic => Binary::AShr,
        Op::FAdd => Binary::FAdd,
        Op::FSub => Binary::FSub,
        Op::FMul => Binary::FMul,
        Op::FDiv => Binary::FDiv,
        _ => return None,
    })
}

pub fn comparison(op: Op) -> Option<Compare> {
    Some(match op {
        Op::IEqual | Op::LogicalEqual => Compare::Eq,
        Op::INotEqual | Op::LogicalNotEqual => Compare::Ne,
        Op::SLessThan => Compare::SLt,
        Op::SLessThanEqual => Compare::SLe,
        Op::SGreaterThan => Compare::SGt,
        Op::SGreaterThanEqual => Compare::SGe,
        Op::ULessThan => Compare::ULt,
        Op::ULessThanEqual => Compare::ULe,
        Op::UGreaterThan => Compare::UGt,
        Op::UGreaterThanEqual => Compare::UGe,
        Op::FOrdEqual => relation("="),
        Op::FOrdNotEqual | Op::LessOrGreater => relation("<>"),
        Op::FOrdLessThan => relation("<"),
        Op::FOrdLessThanEqual => relation("<="),
        Op::FOrdGreaterThan => relation(">"),
        Op::FOrdGreaterThanEqual => relation(">="),
        Op::Ordered => relation("<=>"),
        Op::FUnordEqual => relation("=?"),
        Op::FUnordNotEqual => relation("<>?"),
        Op::FUnordLessThan => relation("<?"),
        Op::FUnordLessThanEqual => relation("<=?"),
        Op::FUnordGreaterThan => relation(">?"),
        Op::FUnordGreaterThanEqual => relation(">=?"),
        Op::Unordered => relation("?"),
        _ => return None,
    })
}

/// The comparison of floats that holds for each of `signs`, where `?` is unordered.
pub fn relation(signs: &str) -> Compare {
    let [less, equal, greater, unordered] = ['<', '=', '>', '?'].map(|sign| signs.contains(sign));
    Compare::Float { less, equal, greater, unordered }
}

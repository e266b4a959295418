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
        Op::FOrdEqual => Compare::float("="),
        Op::FOrdNotEqual | Op::LessOrGreater => Compare::float("<>"),
        Op::FOrdLessThan => Compare::float("<"),
        Op::FOrdLessThanEqual => Compare::float("<="),
        Op::FOrdGreaterThan => Compare::float(">"),
        Op::FOrdGreaterThanEqual => Compare::float(">="),
        Op::Ordered => Compare::float("<=>"),
        Op::FUnordEqual => Compare::float("=?"),
        Op::FUnordNotEqual => Compare::float("<>?"),
        Op::FUnordLessThan => Compare::float("<?"),
        Op::FUnordLessThanEqual => Compare::float("<=?"),
        Op::FUnordGreaterThan => Compare::float(">?"),
        Op::FUnordGreaterThanEqual => Compare::float(">=?"),
        Op::Unordered => Compare::UNORDERED,
        _ => return None,
    })
}

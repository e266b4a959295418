//! The names and decorations of ids. Decorations that Heddle has no use for are dropped.

use rspirv::spirv::{Decoration, FunctionParameterAttribute, Op};
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::read::{Id, Instruction};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Alignment,
    /// The alignment, as the id of a constant.
    AlignmentId,
    BuiltIn,
    ByValue,
    FastMath,
    Linkage,
    NoSignedWrap,
    NoUnsignedWrap,
    Packed,
    ReadOnly,
    Restrict,
    Rounding,
    Saturation,
    SpecId,
    Volatile,
}

#[derive(Default)]
pub struct Annotations<'w> {
    names: FxHashMap<Id, &'w [u32]>,
    /// Each mark stands once, with its operands.
    marks: FxHashMap<Id, Vec<(Mark, &'w [u32])>>,
}

impl<'w> Annotations<'w> {
    /// Records the instruction, and says whether it is an annotation at all.
    pub fn take(&mut self, inst: &Instruction<'w>) -> Result<bool> {
        match inst.op {
            Op::Name => _ = self.names.insert(inst.id(0)?, inst.rest(1)),
            Op::Decorate | Op::DecorateId => {
                if let Some(mark) = mark_of(inst.word(1)?, inst.rest(2)) {
                    self.add(inst.id(0)?, mark, inst.rest(2));
                }
            }
            Op::GroupDecorate => {
                for (mark, operands) in self.marks.get(&inst.id(0)?).cloned().unwrap_or_default() {
                    inst.ids(1).for_each(|target| self.add(target, mark, operands));
                }
            }
            Op::DecorationGroup
            | Op::DecorateString
            | Op::GroupMemberDecorate
            | Op::MemberDecorate
            | Op::MemberDecorateString
            | Op::MemberName => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn add(&mut self, target: Id, mark: Mark, operands: &'w [u32]) {
        if !self.has(target, mark) {
            self.marks.entry(target).or_default().push((mark, operands));
        }
    }

    /// The words of the id's name.
    pub fn name(&self, id: Id) -> Option<&'w [u32]> {
        self.names.get(&id).copied()
    }

    pub fn operands(&self, id: Id, mark: Mark) -> Option<&'w [u32]> {
        let marks = self.marks.get(&id)?;
        marks.iter().find(|(found, _)| *found == mark).map(|&(_, operands)| operands)
    }

    pub fn word(&self, id: Id, mark: Mark) -> Option<u32> {
        self.operands(id, mark)?.first().copied()
    }

    pub fn has(&self, id: Id, mark: Mark) -> bool {
        self.operands(id, mark).is_some()
    }
}

fn mark_of(decoration: u32, operands: &[u32]) -> Option<Mark> {
    Some(match Decoration::from_u32(decoration)? {
        Decoration::Alignment => Mark::Alignment,
        Decoration::AlignmentId => Mark::AlignmentId,
        Decoration::BuiltIn => Mark::BuiltIn,
        Decoration::CPacked => Mark::Packed,
        Decoration::Constant => Mark::ReadOnly,
        Decoration::FPFastMathMode => Mark::FastMath,
        Decoration::FPRoundingMode => Mark::Rounding,
        Decoration::LinkageAttributes => Mark::Linkage,
        Decoration::NoSignedWrap => Mark::NoSignedWrap,
        Decoration::NoUnsignedWrap => Mark::NoUnsignedWrap,
        Decoration::Restrict => Mark::Restrict,
        Decoration::SaturatedConversion => Mark::Saturation,
        Decoration::SpecId => Mark::SpecId,
        Decoration::Volatile => Mark::Volatile,
        Decoration::FuncParamAttr => {
            match FunctionParameterAttribute::from_u32(*operands.first()?)? {
                FunctionParameterAttribute::ByVal => Mark::ByValue,
                FunctionParameterAttribute::NoAlias => Mark::Restrict,
                FunctionParameterAttribute::NoWrite => Mark::ReadOnly,
                _ => return None,
            }
        }
        _ => return None,
    })
}

//! Tells which integers hold addresses, and how surely.

use heddle_ir::{Binary, Cast, Function, InstData, Op, Type, Value};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// A constant, a narrow or scaled value, or a sum of those.
    Number,
    /// Any 64 bits from elsewhere: perhaps an address, or the distance between two.
    Unknown,
    /// An address from elsewhere, as `cvta` has shown.
    Address,
    /// The address of a variable, plus numbers. LLVM may take it to stay in that variable.
    Variable,
    /// Depends on the address of a variable in another way, so it could lead anywhere.
    Tangled,
}

pub struct Ranks(FxHashMap<Value, Rank>);

impl Ranks {
    pub fn new(function: &Function) -> Self {
        let mut ranks = Self(FxHashMap::default());
        let insts = function.all_insts();
        let nested = insts.iter().flat_map(|&inst| function[inst].op.blocks());
        for block in nested.chain([function.entry()]) {
            for &param in &function[block].params {
                ranks.raise(param, from_elsewhere(function.ty(param)));
            }
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &function.layout {
                function.walk(block, &mut |inst| {
                    for &result in &function[inst].results {
                        changed |=
                            ranks.raise(result, ranks.derive(function, &function[inst], result));
                    }
                });
                for edge in function[block].terminator.edges() {
                    for (&param, &arg) in function[edge.to].params.iter().zip(&edge.args) {
                        changed |= ranks.raise(param, ranks.of(arg));
                    }
                }
            }
        }
        ranks
    }

    pub fn of(&self, value: Value) -> Rank {
        self.0.get(&value).copied().unwrap_or(Rank::Number)
    }

    fn raise(&mut self, value: Value, rank: Rank) -> bool {
        let rises = rank > self.of(value);
        if rises {
            self.0.insert(value, rank);
        }
        rises
    }

    fn derive(&self, function: &Function, inst: &InstData, result: Value) -> Rank {
        use Rank::*;
        let ty = function.ty(result);
        if ty.is_bool() || ty.space().is_some() {
            return Number;
        }
        let ranks = inst.args.iter().map(|&arg| self.of(arg));
        let (lowest, highest) =
            (ranks.clone().min().unwrap_or(Number), ranks.max().unwrap_or(Number));
        match inst.op {
            Op::Cast(Cast::PtrToInt) => match function.producer(inst.args[0]) {
                Some(source) if source.op == Op::Cast(Cast::IntToPtr) => {
                    self.of(source.args[0]).max(Address)
                }
                _ => Variable,
            },
            _ if !inst.op.is_pure() => from_elsewhere(ty),
            Op::Select => highest,
            Op::Cast(Cast::Trunc) if ty == Type::I32 && highest >= Address => highest,
            Op::Binary(Binary::Add) if lowest == Number => highest,
            Op::Binary(Binary::Sub) if self.of(inst.args[1]) == Number => highest,
            _ if self.is_rounding(function, inst) => highest,
            _ if highest >= Variable => Tangled,
            Op::Binary(Binary::Add) => highest,
            Op::Binary(Binary::Sub | Binary::And | Binary::Or | Binary::Xor) => {
                highest.min(Unknown)
            }
            Op::Cast(Cast::Bits) => from_elsewhere(ty),
            _ => Number,
        }
    }

    /// Whether `inst` moves the address that is its first operand by changing its low bits.
    pub fn is_rounding(&self, function: &Function, inst: &InstData) -> bool {
        let changes_low_bits = match inst.op {
            Op::Binary(Binary::Or) => self.of(inst.args[1]) == Rank::Number,
            Op::Binary(Binary::And) => {
                function.as_signed(inst.args[1]).is_some_and(|mask| mask < 0)
            }
            _ => false,
        };
        changes_low_bits && self.of(inst.args[0]) >= Rank::Address
    }
}

fn from_elsewhere(ty: Type) -> Rank {
    if ty == Type::I64 { Rank::Unknown } else { Rank::Number }
}

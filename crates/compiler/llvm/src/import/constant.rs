//! Constants that instructions use. Those that are not literals in the IR are built in each block
//! that needs them, so that none is live for long.

use std::mem::offset_of;

use heddle_abi::Launch;
use heddle_ir::{
    self as ir, Access, Binary, Builder, Cast, Op, Query, Space, Symbol, Type, Values,
};

use super::function::Importer;
use super::{Result, types, unsupported};
use crate::handle::{Value, ValueKind::*};
use crate::program::offset_in_block;

impl<'m> Importer<'_, 'm> {
    pub(super) fn constant(&mut self, constant: Value<'m>) -> Result<Values> {
        if constant.is_undefined() {
            return self.undefined(constant);
        }
        if constant.is_zero() {
            let types = self.types_of(constant)?;
            return Ok(types.into_iter().map(|ty| self.b.function.constant(ty, 0)).collect());
        }
        let value = match constant.kind() {
            LLVMConstantExprValueKind => return self.operation(constant),
            LLVMGlobalAliasValueKind => return self.values(constant.operand(0)),
            _ if constant.ty().is_aggregate() => return self.members(constant),
            _ if constant.ty().is_vector() => {
                let lanes = self.members(constant)?;
                self.constant_vector(lanes)
            }
            LLVMFunctionValueKind | LLVMGlobalVariableValueKind => self.symbol_address(constant)?,
            _ => {
                let words = constant.as_words();
                let words = words.ok_or_else(|| unsupported!("the constant `{constant}`"))?;
                self.number(types::simple(constant.ty())?, &words)
            }
        };
        Ok([value][..].into())
    }

    /// Undefined values that stand for `value`.
    pub(super) fn undefined(&mut self, value: Value<'m>) -> Result<Values> {
        Ok(self.types_of(value)?.into_iter().map(|ty| self.b.function.undefined(ty)).collect())
    }

    fn members(&mut self, constant: Value<'m>) -> Result<Values> {
        let mut values = Values::new();
        for index in 0..constant.ty().member_count() {
            let member = constant.member(index);
            let member = member.ok_or_else(|| unsupported!("the constant `{constant}`"))?;
            values.extend(self.values(member)?);
        }
        Ok(values)
    }

    /// Fills undefined lanes in, which often makes the vector one literal.
    fn constant_vector(&mut self, mut lanes: Values) -> ir::Value {
        if let Some(&defined) = lanes.iter().find(|&&lane| !self.b.function.is_undefined(lane)) {
            let undefined = lanes.iter_mut().filter(|lane| self.b.function.is_undefined(**lane));
            undefined.for_each(|lane| *lane = defined);
        }
        self.b.build(&lanes)
    }

    fn symbol_address(&mut self, symbol: Value<'m>) -> Result<ir::Value> {
        let ty = types::simple(symbol.ty())?;
        if let Some(offset) = offset_in_block(self.symbols.unit, symbol) {
            let block = self.block_of_variables();
            // Checks know a variable by this sum, so it stays even for the first.
            let offset = self.b.int(Type::I64, offset as i64);
            let address = self.b.results(Op::PtrAdd, &[block, offset], &[self.b.ty(block)])[0];
            return Ok(self.b.cast(Cast::Space, address, ty));
        }
        Ok(match self.symbols.symbol(symbol)? {
            Symbol::Function(function) => self.b.value(Op::FunctionAddress(function), &[], ty),
            Symbol::Global(global) => {
                let own = Type::ptr(self.symbols.globals[global].space);
                let address = self.b.value(Op::GlobalAddress(global), &[], own);
                self.b.cast(Cast::Space, address, ty)
            }
        })
    }

    /// Loads the address first of all, where it is the same for every work-item.
    fn block_of_variables(&mut self) -> ir::Value {
        *self.variables.get_or_insert_with(|| {
            let entry = self.b.function.entry();
            let earlier = std::mem::take(&mut self.b.function[entry].insts);
            let mut b = Builder::new(self.b.function, entry);
            let launch = b.value(Op::Query(Query::Launch, 0), &[], Type::I64);
            let launch = b.cast(Cast::IntToPtr, launch, Type::ptr(Space::Constant));
            let field = b.ptr_offset(launch, offset_of!(Launch, variables) as i64);
            let block = b.load(Type::ptr(Space::Global), field, Access::aligned(8));
            b.function[entry].insts.extend(earlier);
            block
        })
    }

    /// A literal holds 128 bits, so wider integers are put together from several.
    fn number(&mut self, ty: Type, words: &[u64]) -> ir::Value {
        let join =
            |pair: &[u64]| pair.iter().rev().fold(0, |high, &low| high << 64 | u128::from(low));
        let mut pieces = words.chunks(2).map(join);
        let mut value = self.b.function.constant(ty, pieces.next().unwrap_or(0));
        for (index, bits) in (1..).zip(pieces).filter(|&(_, bits)| bits != 0) {
            let piece = self.b.function.constant(ty, bits);
            let piece = self.b.binary_with(Binary::Shl, piece, 128 * index);
            value = self.b.binary(Binary::Or, value, piece);
        }
        value
    }
}

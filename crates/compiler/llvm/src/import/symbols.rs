//! Numbers functions and files, and imports each variable when something first names it.

use cranelift_entity::PrimaryMap;
use heddle_ir::{FunctionId, Global, GlobalId, Space, Symbol};
use rustc_hash::FxHashMap;

use super::address::Offsets;
use super::{Result, Unsupported, types, unsupported};
use crate::handle::{Opcode::*, Unit, Value, ValueKind::*};

pub struct Symbols<'m> {
    pub unit: Unit<'m>,
    pub globals: PrimaryMap<GlobalId, Global>,
    pub files: Vec<String>,
    known: FxHashMap<Value<'m>, Symbol>,
    /// Variables whose initializers are still to be read. A chain of them needs no recursion.
    unread: Vec<(GlobalId, Value<'m>)>,
}

impl<'m> Symbols<'m> {
    pub fn new(unit: Unit<'m>) -> Self {
        let ids = (0..).map(|index| Symbol::Function(FunctionId::from_u32(index)));
        let known = unit.defined_functions().zip(ids).collect();
        Self { unit, globals: PrimaryMap::new(), files: Vec::new(), known, unread: Vec::new() }
    }

    pub fn file(&mut self, name: &str) -> u32 {
        let index = self.files.iter().position(|file| file == name).unwrap_or_else(|| {
            self.files.push(name.to_owned());
            self.files.len() - 1
        });
        index as u32
    }

    /// The IR's name for a function or a variable.
    pub(super) fn symbol(&mut self, value: Value<'m>) -> Result<Symbol> {
        let symbol = self.declare(value)?;
        while let Some((global, initializer)) = self.unread.pop() {
            self.write(global, 0, initializer)?;
        }
        Ok(symbol)
    }

    /// Imports a variable, or says what is wrong with it.
    pub fn variable(&mut self, variable: Value<'m>) -> Result<GlobalId, String> {
        match self.symbol(variable) {
            Ok(Symbol::Global(id)) => Ok(id),
            Ok(Symbol::Function(_)) => unreachable!("the caller passes a variable"),
            Err(Unsupported(construct)) => {
                Err(format!("cannot be initialized: {construct} is not supported"))
            }
        }
    }

    fn declare(&mut self, value: Value<'m>) -> Result<Symbol> {
        if let Some(&symbol) = self.known.get(&value) {
            return Ok(symbol);
        }
        let name = value.name().into_owned();
        if value.is_declaration() {
            return Err(unsupported!("using `{name}` without a definition"));
        }
        let ty = value.symbol_type();
        // LLVM puts the tables that it makes in any space that suits it.
        let space = match types::space(value.ty())? {
            Space::Local => Space::Local,
            _ if value.is_read_only_variable() => Space::Constant,
            Space::Constant => Space::Constant,
            _ => Space::Global,
        };
        let align = Some(value.align()).filter(|&align| align != 0);
        let global = self.globals.push(Global {
            name,
            space,
            size: self.unit.stride(ty),
            align: align.unwrap_or_else(|| self.unit.natural_align(ty)),
            bytes: Vec::new(),
            addresses: Vec::new(),
        });
        if space != Space::Local {
            self.unread.extend(value.initializer().map(|initializer| (global, initializer)));
        }
        self.known.insert(value, Symbol::Global(global));
        Ok(Symbol::Global(global))
    }

    /// Lays `constant` out at `offset`. Members come in rising order, so bytes are only appended.
    fn write(&mut self, global: GlobalId, offset: u64, constant: Value<'m>) -> Result<()> {
        let ty = constant.ty();
        if constant.is_zero() || constant.is_undefined() {
            return Ok(());
        }
        if let Some(bytes) = constant.as_data() {
            self.append(global, offset, bytes);
        } else if let Some(words) = constant.as_words() {
            let bytes: Vec<u8> = words.into_iter().flat_map(u64::to_le_bytes).collect();
            self.append(global, offset, &bytes[..types::simple(ty)?.bytes() as usize]);
        } else if ty.is_aggregate() || (ty.is_vector() && types::simple(ty)?.element_bits() >= 8) {
            for index in 0..ty.member_count() {
                let member = constant.member(index).ok_or_else(|| not_an_address(constant))?;
                self.write(global, offset + self.unit.member_offset(ty, index), member)?;
            }
        } else {
            let (symbol, addend) = self.address(constant)?;
            self.append(global, offset, &addend.to_le_bytes());
            self.globals[global].addresses.extend(symbol.map(|symbol| (offset, symbol)));
        }
        Ok(())
    }

    fn append(&mut self, global: GlobalId, offset: u64, bytes: &[u8]) {
        let all = &mut self.globals[global].bytes;
        all.resize(offset as usize, 0);
        all.extend_from_slice(bytes);
    }

    /// A 64-bit constant as the address of a symbol, if any, plus a number.
    fn address(&mut self, constant: Value<'m>) -> Result<(Option<Symbol>, i64)> {
        if constant.ty().is_vector() || constant.ty().element_bits() != Some(64) {
            return Err(not_an_address(constant));
        }
        if let Some(number) = constant.as_signed().or(constant.is_zero().then_some(0)) {
            return Ok((None, number));
        }
        let addend = match (constant.kind(), constant.opcode()) {
            (LLVMFunctionValueKind | LLVMGlobalVariableValueKind, _) => {
                return Ok((Some(self.declare(constant)?), 0));
            }
            (LLVMGlobalAliasValueKind, _)
            | (_, Some(LLVMAddrSpaceCast | LLVMPtrToInt | LLVMPtrToAddr | LLVMIntToPtr)) => Some(0),
            (_, Some(LLVMGetElementPtr)) => {
                let offsets = Offsets::of(self.unit, constant)?;
                offsets.scaled.is_empty().then_some(offsets.constant)
            }
            (_, Some(LLVMAdd)) => constant.operand(1).as_signed(),
            (_, Some(LLVMSub)) => constant.operand(1).as_signed().map(i64::wrapping_neg),
            _ => None,
        };
        let addend = addend.ok_or_else(|| not_an_address(constant))?;
        let (symbol, base) = self.address(constant.operand(0))?;
        Ok((symbol, base.wrapping_add(addend)))
    }
}

fn not_an_address(constant: Value) -> Unsupported {
    unsupported!("the initializer `{constant}`")
}

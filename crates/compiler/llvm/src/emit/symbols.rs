//! Declares functions and variables as code names them, so that only what is used gets emitted.

use cranelift_entity::SecondaryMap;
use heddle_abi::Target;
use heddle_ir::{self as ir, FunctionId, GlobalId, Space, Symbol};

use super::Form;
use crate::handle::{Lines, Unit, Value};

pub struct Symbols<'a, 'm> {
    pub unit: Unit<'m>,
    pub(super) form: Form,
    pub lines: Option<Lines<'m>>,
    module: &'a ir::Module,
    /// The function that keeps its name in native code.
    entry: Option<FunctionId>,
    functions: SecondaryMap<FunctionId, Option<Value<'m>>>,
    globals: SecondaryMap<GlobalId, Option<Value<'m>>>,
    /// What is declared and not yet defined.
    pending: Vec<Symbol>,
}

/// A stretch of a variable's first value.
enum Piece<'a> {
    Bytes(&'a [u8]),
    Address(Symbol, i64),
    Zeros(u64),
}

impl<'a, 'm> Symbols<'a, 'm> {
    pub fn native(
        unit: Unit<'m>,
        module: &'a ir::Module,
        entry: FunctionId,
        target: Target,
    ) -> Self {
        Self {
            form: Form::Native(target),
            entry: Some(entry),
            ..Self::portable(unit, module, None)
        }
    }

    /// Each symbol must be adopted before code names it.
    pub fn portable(unit: Unit<'m>, module: &'a ir::Module, lines: Option<Lines<'m>>) -> Self {
        let (functions, globals, pending) = Default::default();
        Self { unit, form: Form::Portable, lines, module, entry: None, functions, globals, pending }
    }

    /// Has `declared` stand for `symbol`.
    pub fn adopt(&mut self, symbol: Symbol, declared: Value<'m>, needs_definition: bool) {
        match symbol {
            Symbol::Function(id) => self.functions[id] = Some(declared),
            Symbol::Global(id) => self.globals[id] = Some(declared),
        }
        self.pending.extend(needs_definition.then_some(symbol));
    }

    /// A declared function that needs its body. Variables get their values on the way.
    pub fn next_function(&mut self) -> Option<(&'a ir::Function, Value<'m>)> {
        loop {
            match self.pending.pop()? {
                Symbol::Function(id) => {
                    return Some((&self.module.functions[id], self.function(id)));
                }
                Symbol::Global(id) => self.initialize(id),
            }
        }
    }

    pub fn function(&mut self, id: FunctionId) -> Value<'m> {
        if let Some(function) = self.functions[id] {
            return function;
        }
        let (unit, source) = (self.unit, &self.module.functions[id]);
        let signature = self.form.signature(unit, &source.types(source.params()), &source.returns);
        let is_entry = Some(id) == self.entry;
        let is_import = source.is_declaration() && !is_entry;
        let function = if is_import || is_entry {
            unit.add_function(&source.name, signature)
        } else {
            // Under its own name, a program's `fma` would catch the calls that LLVM makes up.
            let function = unit.add_function(&format!("{id}.{}", source.name), signature);
            unit.make_internal(function);
            unit.add_attribute(function, None, "noinline", 0);
            function
        };
        unit.add_attribute(function, None, "nounwind", 0);
        self.adopt(Symbol::Function(id), function, !is_import);
        function
    }

    pub fn global(&mut self, id: GlobalId) -> Value<'m> {
        if let Some(variable) = self.globals[id] {
            return variable;
        }
        let source = &self.module.globals[id];
        let variable = self.add_variable(&format!("{id}.{}", source.name), source);
        self.unit.make_internal(variable);
        self.adopt(Symbol::Global(id), variable, true);
        variable
    }

    pub fn add_variable(&self, name: &str, source: &ir::Global) -> Value<'m> {
        let (unit, form) = (self.unit, self.form);
        let types = pieces(source).into_iter().map(|piece| match piece {
            Piece::Bytes(bytes) => unit.int(8).array(bytes.len() as u64),
            Piece::Address(Symbol::Function(_), _) => unit.pointer(),
            Piece::Address(Symbol::Global(id), _) => {
                unit.pointer_into(form.space(self.module.globals[id].space))
            }
            Piece::Zeros(count) => unit.int(8).array(count),
        });
        let ty = unit.structure(&types.collect::<Vec<_>>(), true);
        let is_constant = source.space == Space::Constant;
        unit.add_variable(name, ty, form.space(source.space), source.align, is_constant)
    }

    fn initialize(&mut self, id: GlobalId) {
        let (unit, variable) = (self.unit, self.global(id));
        if self.module.globals[id].space == Space::Local {
            return variable.set_initializer(variable.symbol_type().undef());
        }
        let members = pieces(&self.module.globals[id]).into_iter().map(|piece| match piece {
            Piece::Bytes(bytes) => unit.byte_array(bytes),
            Piece::Address(symbol, addend) => {
                let base = match symbol {
                    Symbol::Function(id) => self.function(id),
                    Symbol::Global(id) => self.global(id),
                };
                base.constant_offset(unit.int(64).int(addend))
            }
            Piece::Zeros(count) => unit.int(8).array(count).zero(),
        });
        let value = unit.packed_constant(&members.collect::<Vec<_>>());
        variable.set_initializer(value);
    }
}

fn pieces(global: &ir::Global) -> Vec<Piece<'_>> {
    let mut addresses = global.addresses.clone();
    addresses.sort_by_key(|&(offset, _)| offset);
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (offset, symbol) in addresses {
        let (before, rest) = global.bytes[start..].split_at(offset as usize - start);
        let addend = i64::from_le_bytes(*rest.first_chunk().expect("an address lies in the bytes"));
        pieces.extend([Piece::Bytes(before), Piece::Address(symbol, addend)]);
        start = offset as usize + size_of::<i64>();
    }
    let zeros = global.size - global.bytes.len() as u64;
    pieces.extend([Piece::Bytes(&global.bytes[start..]), Piece::Zeros(zeros)]);
    pieces.retain(|piece| !matches!(piece, Piece::Bytes([]) | Piece::Zeros(0)));
    pieces
}

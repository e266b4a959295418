//! Lowers the body of one function.
//!
//! The entry block holds none of the program's instructions, so it can be added to until the end.

mod finish;
mod registers;
mod scope;
mod signature;

use heddle_ir::{
    self as ir, Access, Block, Builder, Cast, Edge, Location, Op, SlotData, Terminator, Value,
    Values,
};
use rustc_hash::FxHashSet;

pub use self::finish::finish;
pub use self::registers::Register;
use self::registers::Registers;
pub use self::scope::Binding;
use self::scope::Scope;
pub use self::signature::{by_value, declaration, returns};
use crate::error::{Error, Result};
use crate::link::{Definition, Linked, relocate};
use crate::reach::Uses;
use crate::step::Step;
use crate::syntax::{Labelled, Statement, Variable};
use crate::types::StateSpace;
use crate::{instructions, isa};

/// What the instructions of one function share.
pub struct Frame<'t> {
    pub definition: Definition<'t>,
    /// The block of the graph that is being filled.
    pub block: Block,
    /// Where `ret` leads.
    pub exit: Block,
    pub registers: Registers,
    pub uses: Uses,
    /// The labels that have been passed.
    pub behind: FxHashSet<Block>,
    /// A pointer to the block's shared memory.
    pub shared: Value,
    pub dynamic_bytes: Value,
    /// A pointer to the memory that `alloca` hands out.
    pub stack: Option<Value>,
    /// Whether the processor flushes subnormal numbers while this function runs.
    pub is_flushing: bool,
    scopes: Vec<Scope<'t>>,
}

impl<'t> Frame<'t> {
    pub fn look_up(&self, linked: &Linked<'t>, name: &str) -> Option<Binding<'t>> {
        let outside =
            || linked.symbols[self.definition.unit].get(name).copied().map(Binding::Symbol);
        self.scopes.iter().rev().find_map(|scope| scope.look_up(name)).or_else(outside)
    }
}

/// A function whose registers and shared variables are still to be resolved.
pub struct Draft<'t> {
    function: ir::Function,
    frame: Frame<'t>,
}

pub fn draft<'t>(linked: &mut Linked<'t>, definition: Definition<'t>) -> Result<Draft<'t>> {
    let mut function = linked.program.module.functions[definition.id].clone();
    let mut body = Body::new(&mut function, linked, definition);
    let results = body.bind_signature()?;
    body.block(definition.function.statements())?;
    body.give_back(&results);
    let Body { frame, .. } = body;
    Ok(Draft { function, frame })
}

fn at_entry(function: &mut ir::Function) -> Builder<'_> {
    let entry = function.entry();
    Builder::new(function, entry)
}

/// A pointer to new private memory.
pub fn allocate(function: &mut ir::Function, size: u64, align: u32) -> Value {
    let slot = function.slots.push(SlotData { size, align });
    at_entry(function).value(Op::SlotAddress(slot), &[], ir::Type::ptr(ir::Space::Private))
}

pub fn edge(to: Block) -> Edge {
    Edge { to, args: Values::new() }
}

struct Body<'a, 't> {
    function: &'a mut ir::Function,
    linked: &'a mut Linked<'t>,
    frame: Frame<'t>,
    next_register: u64,
    /// What the last `.loc` said.
    source_line: Option<Location>,
}

impl<'a, 't> Body<'a, 't> {
    fn new(
        function: &'a mut ir::Function,
        linked: &'a mut Linked<'t>,
        definition: Definition<'t>,
    ) -> Self {
        let (entry, block, exit) =
            (function.entry(), function.add_block(&[]), function.add_block(&[]));
        function[entry].terminator = Terminator::Jump(edge(block));
        let mut registers = Registers::new(function);
        let context = match function.params() {
            params if definition.function.is_kernel => &params[params.len() - 2..],
            params => {
                registers.write(entry, Register::DYNAMIC_START, params[2]);
                params
            }
        };
        let (dynamic_bytes, shared) = (context[0], context[1]);
        let (uses, behind, stack) = Default::default();
        let scopes = vec![Scope::default()];
        let frame = Frame {
            definition,
            block,
            exit,
            registers,
            uses,
            behind,
            shared,
            dynamic_bytes,
            stack,
            is_flushing: definition.function.is_kernel
                && isa::flushes_throughout(definition.function.statements()),
            scopes,
        };
        Self { function, linked, frame, next_register: Register::FIRST_DECLARED, source_line: None }
    }

    fn scope(&mut self) -> &mut Scope<'t> {
        self.frame.scopes.last_mut().expect("the parameters' scope is never left")
    }

    /// Gives the results that travel by value.
    fn bind_signature(&mut self) -> Result<Vec<Binding<'t>>> {
        let source = self.frame.definition.function;
        let first = if source.is_kernel { 0 } else { signature::CONTEXT.len() };
        let (by_pointer, by_number): (Vec<_>, Vec<_>) =
            source.signature.results.iter().partition(|result| by_value(result).is_none());
        let params = self.function.params()[first..].to_vec();
        for (variable, param) in source.signature.parameters.iter().chain(by_pointer).zip(params) {
            let &Variable { line, name, space, align, .. } = variable;
            if source.is_kernel && space != StateSpace::Param {
                return Err(Error::invalid(line, "a kernel's parameters must be in .param"));
            } else if self.function.ty(param).space().is_some() {
                self.scope().bind(line, name, Binding::Private(param, variable))?;
            } else if source.is_kernel {
                self.scope().bind(line, name, Binding::Argument(param, variable))?;
            } else {
                let binding = self.declare(variable)?;
                let b = &mut at_entry(self.function);
                if let Binding::Registers(register, _) = binding {
                    let value = b.cast(Cast::Bits, param, register.ty);
                    self.frame.registers.write(b.block, register, value);
                } else if let Binding::Private(pointer, _) = binding {
                    b.store(pointer, param, Access::aligned(align));
                }
            }
        }
        by_number.into_iter().map(|result| self.declare(result)).collect()
    }

    fn give_back(&mut self, results: &[Binding<'t>]) {
        self.fall_into(self.frame.exit);
        let b = &mut Builder::new(self.function, self.frame.exit);
        let mut values = Values::new();
        for (&result, ty) in results.iter().zip(b.function.returns.clone()) {
            if let Binding::Registers(register, _) = result {
                let value = self.frame.registers.read(b.function, b.block, register);
                values.push(b.cast(Cast::Bits, value, ty));
            } else if let Binding::Private(pointer, variable) = result {
                values.push(b.load(ty, pointer, Access::aligned(variable.align)));
            }
        }
        values.extend((!self.frame.definition.function.is_kernel).then(|| b.bool(false)));
        b.terminate(Terminator::Return(values));
    }

    fn fall_into(&mut self, block: Block) {
        self.function[self.frame.block].terminator = Terminator::Jump(edge(block));
        self.frame.block = block;
    }

    fn block(&mut self, statements: &'t [Statement<'t>]) -> Result<()> {
        self.frame.scopes.push(Scope::default());
        // A branch may lead to a label further on.
        for statement in statements {
            if let Statement::Label { line, name, labelled } = statement {
                let binding = match labelled {
                    Labelled::Code => Binding::Label(self.function.add_block(&[])),
                    directive => Binding::Directive(directive),
                };
                self.scope().bind(*line, name, binding)?;
            }
        }
        statements.iter().try_for_each(|statement| self.statement(statement))?;
        self.frame.scopes.pop();
        Ok(())
    }

    fn statement(&mut self, statement: &'t Statement<'t>) -> Result<()> {
        let (own_file, source_files) = &self.linked.files[self.frame.definition.unit];
        match statement {
            Statement::Instruction(instruction) => {
                let own_line = Location { file: *own_file, line: instruction.line };
                let mut b = Builder::new(self.function, self.frame.block);
                b.location = self.source_line.unwrap_or(own_line);
                instructions::lower(&mut Step::new(b, &mut self.frame, self.linked, instruction))?;
            }
            Statement::Variable(variable) => _ = self.declare(variable)?,
            Statement::Label { name, .. } => {
                if let Some(Binding::Label(block)) = self.scope().look_up(name) {
                    self.frame.behind.insert(block);
                    self.fall_into(block);
                }
            }
            Statement::Block(statements) => self.block(statements)?,
            &Statement::Location { file, line } => {
                self.source_line = source_files.get(&file).map(|&file| Location { file, line });
            }
        }
        Ok(())
    }

    fn declare(&mut self, variable: &'t Variable<'t>) -> Result<Binding<'t>> {
        let binding = match variable.space {
            StateSpace::Reg => {
                let first = Register { number: self.next_register, ty: variable.ty.ir() };
                self.next_register +=
                    u64::from(variable.family.unwrap_or(1)) * u64::from(variable.lanes);
                self.scope().bind_registers(variable, first)?;
                return Ok(Binding::Registers(first, variable.lanes));
            }
            StateSpace::Local | StateSpace::Param => {
                Binding::Private(allocate(self.function, variable.size, variable.align), variable)
            }
            _ => Binding::Symbol(self.linked.define_variable(variable)?),
        };
        self.scope().bind(variable.line, variable.name, binding)?;
        if let Binding::Symbol(symbol) = binding {
            relocate(self.linked, symbol, |linked, name| {
                match self.frame.look_up(linked, name)? {
                    Binding::Symbol(symbol) => Some(symbol),
                    _ => None,
                }
            })?;
        }
        Ok(binding)
    }
}

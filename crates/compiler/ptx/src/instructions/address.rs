//! Addresses: as operands, and from one state space to another.

use heddle_ir::{self as ir, Access, Binary, Cast, Compare, Op, Space, Value};

use crate::error::Result;
use crate::function::{Binding, Register, allocate};
use crate::link::{Symbol, undefined};
use crate::shared::SharedId;
use crate::step::Step;
use crate::syntax::{Name, Operand, Sum, Variable};
use crate::types::{StateSpace, Type};

const GENERIC: ir::Type = ir::Type::ptr(Space::Generic);

impl<'t> Step<'_, 't> {
    /// Takes the state space. With none, addresses are generic.
    pub(super) fn space(&mut self) -> Option<StateSpace> {
        self.choice(StateSpace::ADDRESSABLE)
    }

    /// The memory that an operand in brackets names.
    pub(super) fn pointer(&mut self, index: usize, space: Option<StateSpace>) -> Result<Value> {
        let (address, own_space, offset) = match *self.operand(index)? {
            Operand::Address(Sum { base: None, offset }) => {
                (self.b.int(ir::Type::I64, offset), None, 0)
            }
            Operand::Address(Sum { base: Some(base), offset }) => {
                let (address, variable) = self.base(base)?;
                (address, variable.map(|variable| variable.space), offset)
            }
            Operand::Element(array, index) => {
                let (address, space) = self.element(array, index)?;
                (address, Some(space), 0)
            }
            _ => return Err(self.invalid("an operand must be an address in brackets")),
        };
        if space.zip(own_space).is_some_and(|(space, own)| space.ir() != own.ir()) {
            return Err(self.invalid("the variable is in another state space"));
        }
        let pointer = self.pointer_to(address, own_space.or(space));
        Ok(self.b.ptr_offset(pointer, offset))
    }

    pub(super) fn pointer_to(&mut self, address: Value, space: Option<StateSpace>) -> Value {
        if space != Some(StateSpace::Shared) {
            let ty = space.map_or(GENERIC, |space| ir::Type::ptr(space.ir()));
            return self.b.cast(Cast::IntToPtr, address, ty);
        }
        // The offset in an operand may bring back an address that has wrapped below zero.
        let offset = self.b.cast(Cast::Trunc, address, ir::Type::I32);
        let offset = self.b.cast(Cast::SExt, offset, ir::Type::I64);
        self.b.ptr_add(self.frame.shared, offset)
    }

    pub(super) fn integer(&mut self, pointer: Value) -> Value {
        self.b.cast(Cast::PtrToInt, pointer, ir::Type::I64)
    }

    /// The address of `name`, `name+8` or `name[2]`, in the variable's own state space.
    pub fn address_as(&mut self, operand: &Operand<'t>, ty: Type) -> Result<Value> {
        let address = match *operand {
            _ if ty.is_float() || !matches!(ty.bits(), 32 | 64) => None,
            Operand::Name(Name { text, selector: None, .. }) => Some(self.base(text)?.0),
            Operand::Offset(Sum { base: Some(base), offset }) => {
                let (address, _) = self.base(base)?;
                Some(self.b.binary_with(Binary::Add, address, offset))
            }
            Operand::Element(array, index) => Some(self.element(array, index)?.0),
            _ => None,
        };
        let address = address.ok_or_else(|| self.invalid(format_args!("an address is no {ty}")))?;
        Ok(self.b.resize(Cast::ZExt, address, ty.ir()))
    }

    /// What a register holds, or the address of a variable or a function.
    pub(super) fn base(&mut self, name: &'t str) -> Result<(Value, Option<&'t Variable<'t>>)> {
        let (pointer, variable) = match self.binding(name)? {
            Binding::Registers(
                register @ Register { ty: ir::Type::I32 | ir::Type::I64, .. },
                1,
            ) => {
                return Ok((self.get(register), None));
            }
            Binding::Symbol(Symbol::Shared(id, variable)) => {
                return Ok((self.shared_offset(id), Some(variable)));
            }
            Binding::Private(pointer, variable) => (pointer, Some(variable)),
            // Nothing may write to it, so any copy will do.
            Binding::Argument(value, variable) => {
                let copy = allocate(self.b.function, variable.size, variable.align);
                self.b.store(copy, value, Access::aligned(variable.align));
                (copy, Some(variable))
            }
            Binding::Symbol(Symbol::Global(id, variable)) => (self.global(id), Some(variable)),
            Binding::Symbol(Symbol::Function(id, function)) if !function.is_kernel => {
                (self.b.value(Op::FunctionAddress(id), &[], GENERIC), None)
            }
            Binding::Symbol(Symbol::Function(..)) => {
                return Err(self.unsupported("launching a kernel from a kernel"));
            }
            Binding::Symbol(Symbol::Outside(_) | Symbol::Undefined) => {
                return Err(undefined(self.instruction.line, name));
            }
            _ => return Err(self.invalid(format_args!("'{name}' is no address"))),
        };
        Ok((self.integer(pointer), variable))
    }

    fn global(&mut self, id: ir::GlobalId) -> Value {
        self.b.value(Op::GlobalAddress(id), &[], ir::Type::ptr(Space::Global))
    }

    pub(super) fn shared_offset(&mut self, id: SharedId) -> Value {
        let SharedId::Static(index) = id else { return self.get(Register::DYNAMIC_START) };
        self.frame.uses.shared.insert(index);
        self.get(Register::shared_offset(index))
    }

    fn element(&mut self, array: &'t str, index: Sum<'t>) -> Result<(Value, StateSpace)> {
        let (start, Some(variable)) = self.base(array)? else {
            return Err(self.invalid(format_args!("'{array}' is no array")));
        };
        let mut count = self.b.int(self.b.ty(start), index.offset);
        if let Some(register) = index.base {
            let (more, _) = self.base(register)?;
            let more = self.b.resize(Cast::SExt, more, self.b.ty(start));
            count = self.b.binary(Binary::Add, more, count);
        }
        let offset =
            self.b.binary_with(Binary::Mul, count, (variable.ty.bytes() * variable.lanes).into());
        Ok((self.b.binary(Binary::Add, start, offset), variable.space))
    }

    /// Whether a generic pointer leads into a state space.
    pub(super) fn is_in(&mut self, pointer: Value, space: Space) -> Value {
        let test = match space {
            Space::Local => "__heddle_is_local",
            Space::Private => "__heddle_is_private",
            _ => "__heddle_is_global",
        };
        self.builtin(test, &[pointer], ir::Type::BOOL)
    }
}

/// `cvta`.
pub fn convert(s: &mut Step) -> Result<()> {
    let (to_space, space) = (s.flag("to"), s.required(StateSpace::ADDRESSABLE)?);
    let ty = s.ty(&[Type::U64])?;
    let mut address = s.read(1, ty)?;
    let converted = match (space, to_space) {
        (StateSpace::Shared, true) => {
            let pointer = s.b.cast(Cast::IntToPtr, address, ir::Type::ptr(Space::Local));
            let (address, start) = (s.integer(pointer), s.integer(s.frame.shared));
            s.b.binary(Binary::Sub, address, start)
        }
        (StateSpace::Global, false) => address,
        // The round trip shows later passes that this is an address, and gives a short one its high bits.
        _ => {
            if let Some(widening) = s.b.function.producer(address).filter(|_| !to_space)
                && widening.op == Op::Cast(Cast::ZExt)
                && s.b.ty(widening.args[0]) == ir::Type::I32
            {
                address = widening.args[0];
            }
            let pointer = s.pointer_to(address, Some(space));
            s.integer(pointer)
        }
    };
    s.write(0, converted)
}

/// `isspacep`.
pub fn test_space(s: &mut Step) -> Result<()> {
    let (space, address) = (s.required(StateSpace::ADDRESSABLE)?, s.read(1, Type::U64)?);
    let pointer = s.pointer_to(address, None);
    let is_inside = match space {
        StateSpace::Param => return Err(s.unsupported("asking for the parameter space")),
        StateSpace::Const => is_constant(s, address),
        StateSpace::Global => {
            let (is_global, is_constant) =
                (s.is_in(pointer, Space::Global), is_constant(s, address));
            let is_variable = s.b.not(is_constant);
            s.b.binary(Binary::And, is_global, is_variable)
        }
        _ => s.is_in(pointer, space.ir()),
    };
    s.write(0, is_inside)
}

fn is_constant(s: &mut Step, address: Value) -> Value {
    let mut is_constant = s.b.bool(false);
    for id in s.linked.constants.clone() {
        let (pointer, size) = (s.global(id), s.linked.program.module.globals[id].size);
        let start = s.integer(pointer);
        let offset = s.b.binary(Binary::Sub, address, start);
        let is_inside = s.b.compare_with(Compare::ULt, offset, size as i64);
        is_constant = s.b.binary(Binary::Or, is_constant, is_inside);
    }
    is_constant
}

//! Calls of the module's functions and of the library's.

use heddle_ir::{FunctionId, Op, Type, Value, Values};

use super::Body;
use crate::error::Result;
use crate::mangle::{self, Param, Sign};
use crate::read::Instruction;

/// A value for a builtin, and its type in OpenCL C.
pub type Argument = (Value, Param);

impl Body<'_, '_> {
    pub(super) fn call_function(&mut self, inst: &Instruction) -> Result<Values> {
        let callee = self.module.declared(inst.id(0)?)?.function;
        let mut args = Values::new();
        for id in inst.ids(1) {
            args.extend(self.leaves_of(id)?);
        }
        let returns = self.module.ty(inst.result_type)?.leaf_types(&self.module.budget)?;
        Ok(self.b.results(Op::Call(callee), &args, &returns))
    }

    pub(super) fn number(&self, value: Value, sign: Sign) -> Argument {
        (value, Param::Number(self.b.ty(value), sign))
    }

    pub(super) fn numbers(&self, values: &[Value], sign: Sign) -> Vec<Argument> {
        values.iter().map(|&value| self.number(value, sign)).collect()
    }

    /// Calls a builtin whose result depends on its arguments and the work-item alone.
    pub(super) fn call_pure(&mut self, name: &str, arguments: &[Argument], result: Type) -> Value {
        let (callee, args) = self.overload(name, arguments, &[result]);
        self.module.program.pure_functions.insert(callee);
        self.b.value(Op::Call(callee), &args, result)
    }

    pub(super) fn call(&mut self, name: &str, arguments: &[Argument], result: Type) -> Value {
        let (callee, args) = self.overload(name, arguments, &[result]);
        self.b.value(Op::Call(callee), &args, result)
    }

    pub(super) fn call_void(&mut self, name: &str, arguments: &[Argument]) {
        let (callee, args) = self.overload(name, arguments, &[]);
        self.b.inst(Op::Call(callee), &args, &[]);
    }

    /// Calls a pure function of the library that has no overloads.
    pub(super) fn call_plain(&mut self, symbol: &str, argument: Value, result: Type) -> Value {
        let callee = self.module.builtin(symbol.to_owned(), &[self.b.ty(argument)], &[result]);
        self.module.program.pure_functions.insert(callee);
        self.b.value(Op::Call(callee), &[argument], result)
    }

    fn overload(
        &mut self,
        name: &str,
        arguments: &[Argument],
        returns: &[Type],
    ) -> (FunctionId, Values) {
        let (args, params): (Values, Vec<_>) = arguments.iter().cloned().unzip();
        let types = self.b.function.types(&args);
        (self.module.builtin(mangle::symbol(name, &params), &types, returns), args)
    }
}

//! The signatures of functions, and of the builtins that they call.

use heddle_ir::{self as ir, Function, FunctionId, Linkage, Symbol};
use rspirv::spirv::Op;

use super::Module;
use crate::error::{Result, error, require};
use crate::read::{Id, Instruction};

#[derive(Clone)]
pub struct Declared<'w> {
    pub function: FunctionId,
    pub parameters: Vec<&'w Instruction<'w>>,
}

/// A function whose body is yet to be lowered.
pub struct Definition<'w> {
    pub function: FunctionId,
    pub parameters: Vec<&'w Instruction<'w>>,
    /// From the first label on.
    pub body: &'w [Instruction<'w>],
}

impl<'w> Module<'w> {
    /// Declares the function, given all that stands between its start and its end.
    pub(super) fn function(
        &mut self,
        inst: &Instruction,
        inside: &'w [Instruction<'w>],
    ) -> Result<Option<Definition<'w>>> {
        let start = inside.iter().position(|inst| inst.op == Op::Label).unwrap_or(inside.len());
        let (head, body) = inside.split_at(start);
        let parameters: Vec<_> = head.iter().filter(|it| it.op == Op::FunctionParameter).collect();
        let mut params = Vec::new();
        for parameter in &parameters {
            params.extend(self.ty(parameter.result_type)?.leaf_types(&self.budget)?);
        }
        let returns = self.ty(inst.result_type)?.leaf_types(&self.budget)?;
        let (name, linkage) = self.symbol(inst.result)?;
        require!(
            body.is_empty() == (linkage == Some(Linkage::Imported)),
            "a function has a body unless it is imported"
        );

        let function = self.program.module.functions.push(Function::new(name, &params, &returns));
        self.program.linkage.extend(linkage.map(|linkage| (Symbol::Function(function), linkage)));
        let declared = Declared { function, parameters: parameters.clone() };
        require!(self.functions.insert(inst.result, declared).is_none(), "the id is defined twice");
        Ok((!body.is_empty()).then_some(Definition { function, parameters, body }))
    }

    pub fn declared(&self, id: Id) -> Result<&Declared<'w>> {
        self.functions.get(&id).ok_or_else(|| error!("{id} is not a function"))
    }

    /// Declares a function that the library defines.
    pub fn import(
        &mut self,
        symbol: &str,
        params: &[ir::Type],
        returns: &[ir::Type],
    ) -> FunctionId {
        self.program.module.functions.push(Function::new(symbol, params, returns))
    }

    /// Like [`Self::import`], for a symbol that has one signature.
    pub fn builtin(
        &mut self,
        symbol: String,
        params: &[ir::Type],
        returns: &[ir::Type],
    ) -> FunctionId {
        if let Some(&function) = self.builtins.get(&symbol) {
            return function;
        }
        let function = self.import(&symbol, params, returns);
        self.builtins.insert(symbol, function);
        function
    }
}

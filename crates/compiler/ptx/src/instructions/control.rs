//! Branches, and the ends of functions and threads.

use heddle_ir::{Block, Compare, Hint, Terminator, Value, Values};

use crate::error::Result;
use crate::function::{Binding, edge};
use crate::step::{Fit, Step};
use crate::syntax::{Labelled, Name, Operand};
use crate::types::Type;

impl<'t> Step<'_, 't> {
    pub(super) fn guard(&mut self) -> Result<Option<Value>> {
        let guard = self.instruction.guard.as_ref();
        guard.map(|guard| self.value_of(guard, Type::Pred, Fit::Exact)).transpose()
    }

    /// Unlike a nested block, `then` may write registers and branch.
    pub(super) fn only_if(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (body, after) = (self.b.function.add_block(&[]), self.b.function.add_block(&[]));
        self.fork(condition, body, after);
        self.enter(body);
        then(self)?;
        self.b.terminate(Terminator::Jump(edge(after)));
        self.enter(after);
        Ok(())
    }

    fn fork(&mut self, condition: Value, then: Block, otherwise: Block) {
        let (then, otherwise) = (edge(then), edge(otherwise));
        self.b.terminate(Terminator::Branch { condition, then, otherwise, hint: Hint::None });
    }

    fn enter(&mut self, block: Block) {
        (self.b.block, self.frame.block) = (block, block);
    }

    /// What follows goes to a block that nothing reaches.
    fn end_block(&mut self, terminator: Terminator) {
        self.b.terminate(terminator);
        let next = self.b.function.add_block(&[]);
        self.enter(next);
    }

    fn branch_to(&mut self, label: &'t str, condition: Option<Value>) -> Result<()> {
        let Binding::Label(target) = self.binding(label)? else {
            return Err(self.invalid(format_args!("'{label}' is not a label")));
        };
        self.frame.uses.loops |= self.frame.behind.contains(&target);
        let next = self.b.function.add_block(&[]);
        match condition {
            Some(condition) => self.fork(condition, target, next),
            None => self.b.terminate(Terminator::Jump(edge(target))),
        }
        self.enter(next);
        Ok(())
    }

    /// A device function tells its caller, which then ends too.
    pub(super) fn end_thread(&mut self) {
        let mut values = Values::new();
        if let Some((_, results)) = self.b.function.returns.clone().split_last() {
            values.extend(results.iter().map(|&ty| self.b.int(ty, 0)));
            values.push(self.b.bool(true));
        }
        self.end_block(Terminator::Return(values));
    }

    pub(super) fn name(&mut self, index: usize) -> Result<&'t str> {
        match *self.operand(index)? {
            Operand::Name(Name { text, selector: None, is_inverted: false, is_negated: false }) => {
                Ok(text)
            }
            _ => Err(self.invalid("an operand must be a name")),
        }
    }
}

pub fn branch(s: &mut Step, guard: Option<Value>) -> Result<()> {
    s.flag("uni");
    let label = s.name(0)?;
    s.branch_to(label, guard)
}

pub fn branch_by_index(s: &mut Step) -> Result<()> {
    s.required(&[("idx", ())])?;
    s.flag("uni");
    let (index, list) = (s.read(0, Type::U32)?, s.name(1)?);
    let Binding::Directive(Labelled::BranchTargets(labels)) = s.binding(list)? else {
        return Err(s.invalid(format_args!("'{list}' is not a list of .branchtargets")));
    };
    for (position, label) in labels.iter().enumerate() {
        let is_last = position + 1 == labels.len();
        let condition = (!is_last).then(|| s.b.compare_with(Compare::Eq, index, position as i64));
        s.branch_to(label, condition)?;
    }
    Ok(())
}

pub fn leave(s: &mut Step) -> Result<()> {
    s.flag("uni");
    s.end_block(Terminator::Jump(edge(s.frame.exit)));
    Ok(())
}

pub fn exit(s: &mut Step) -> Result<()> {
    s.end_thread();
    Ok(())
}

//! Checks that a module is well formed: its structure, the scope of each value, and types.
//!
//! Blocks that the entry does not reach are not checked.

mod signature;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use crate::text::Printer;
use crate::{
    Block, Cfg, Definition, Function, Global, Inst, Module, Op, Space, Symbol, Terminator, Type,
    Value,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("in @{symbol}: {problem}{}", line.as_ref().map_or(String::new(), |line| format!("\n  {line}")))]
pub struct VerifyError {
    /// The function or global at fault.
    pub symbol: String,
    pub problem: String,
    /// The instruction or terminator at fault, as it stands in the printed module.
    pub line: Option<String>,
}

pub fn verify(module: &Module) -> Result<(), VerifyError> {
    for global in module.globals.values() {
        check_global(module, global).map_err(|problem| VerifyError {
            symbol: global.name.clone(),
            problem,
            line: None,
        })?;
    }
    module.functions.values().try_for_each(|function| verify_function(module, function))
}

/// Checks one function, which may use the symbols of `module` without being in it.
pub fn verify_function(module: &Module, function: &Function) -> Result<(), VerifyError> {
    check_function(module, function).map_err(|(place, problem)| VerifyError {
        symbol: function.name.clone(),
        problem,
        line: match place {
            Place::Function => None,
            Place::Inst(inst) => Some(Printer::inst_line(module, function, inst)),
            Place::Terminator(block) => Some(Printer::terminator_line(function, block)),
        },
    })
}

type Checked = Result<(), String>;

fn require(holds: bool, problem: &str) -> Checked {
    if holds { Ok(()) } else { Err(problem.into()) }
}

fn require_types(what: &str, found: &[Type], expected: &[Type]) -> Checked {
    let list = |types: &[Type]| types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
    match found == expected {
        true => Ok(()),
        false => Err(format!("{what} must be ({}), not ({})", list(expected), list(found))),
    }
}

fn require_alignment(align: u32) -> Checked {
    require(align.is_power_of_two(), "an alignment must be a power of two")
}

fn check_global(module: &Module, global: &Global) -> Checked {
    require_alignment(global.align)?;
    let length = global.bytes.len() as u64;
    require(length <= global.size, "the initial bytes must fit the size")?;
    require(global.space != Space::Local || length == 0, "a local variable has no initial bytes")?;
    global.addresses.iter().try_for_each(|&(offset, symbol)| {
        require(offset.saturating_add(8) <= length, "an address must lie in the initial bytes")?;
        let exists = match symbol {
            Symbol::Global(id) => module.globals.is_valid(id),
            Symbol::Function(id) => module.functions.is_valid(id),
        };
        require(exists, "the module has no such symbol")
    })
}

enum Place {
    Function,
    Inst(Inst),
    Terminator(Block),
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
    cfg: Cfg,
    layout: EntitySet<Block>,
    nested: EntitySet<Block>,
    insts: EntitySet<Inst>,
    /// The block of the graph that holds each value met so far, until its nested block ends.
    homes: FxHashMap<Value, Block>,
    /// The block of the graph being checked.
    current: Block,
}

fn check_function(module: &Module, function: &Function) -> Result<(), (Place, String)> {
    let whole = |problem| (Place::Function, problem);
    require(!function.layout.is_empty(), "there is no entry block").map_err(whole)?;
    function.slots.values().try_for_each(|slot| require_alignment(slot.align)).map_err(whole)?;
    let (cfg, current) = (Cfg::new(function), function.entry());
    let order = cfg.reverse_post_order().to_vec();
    let (layout, nested, insts, homes) = Default::default();
    let mut verifier = Verifier { module, function, cfg, layout, nested, insts, homes, current };
    for &block in &function.layout {
        require(verifier.layout.insert(block), "a block is in the layout twice").map_err(whole)?;
    }
    // In this order, a definition that dominates a use is met before it.
    order.into_iter().try_for_each(|block| {
        verifier.current = block;
        verifier.block(block, None)
    })
}

impl Verifier<'_> {
    fn block(&mut self, block: Block, owner: Option<Inst>) -> Result<(), (Place, String)> {
        let function = self.function;
        let data = &function[block];
        self.define(&data.params, |index| Definition::Param(block, index))
            .map_err(|problem| (owner.map_or(Place::Function, Place::Inst), problem))?;
        for &inst in &data.insts {
            let here = |problem| (Place::Inst(inst), problem);
            self.inst(inst).map_err(here)?;
            function[inst].op.blocks().try_for_each(|nested| self.block(nested, Some(inst)))?;
            self.define(&function[inst].results, |index| Definition::Result(inst, index))
                .map_err(here)?;
        }
        self.terminator(block, owner).map_err(|problem| (Place::Terminator(block), problem))?;
        if owner.is_some() {
            let results = data.insts.iter().flat_map(|&inst| &function[inst].results);
            data.params.iter().chain(results).for_each(|value| _ = self.homes.remove(value));
        }
        Ok(())
    }

    fn define(&mut self, values: &[Value], place: impl Fn(u32) -> Definition) -> Checked {
        (0..).zip(values).try_for_each(|(index, &value)| {
            self.homes.insert(value, self.current);
            let ty = self.function.ty(value);
            require(ty.bits() > 0, "a type must have bits and lanes")?;
            let is_in_place = self.function.definition(value) == place(index);
            require(is_in_place, "a value does not stand where its definition says")
        })
    }

    fn check_scope(&self, operands: impl Iterator<Item = Value>) -> Checked {
        let is_visible = |value: &Value| {
            self.function.is_literal(*value)
                || self.homes.get(value).is_some_and(|&home| self.cfg.dominates(home, self.current))
        };
        match operands.enumerate().find(|(_, value)| !is_visible(value)) {
            Some((index, _)) => Err(format!("operand {} is not defined on every path", index + 1)),
            None => Ok(()),
        }
    }

    fn inst(&mut self, inst: Inst) -> Checked {
        let data = &self.function[inst];
        require(self.insts.insert(inst), "the instruction stands in two places")?;
        for nested in data.op.blocks() {
            let is_own = !self.layout.contains(nested) && self.nested.insert(nested);
            require(is_own, "a nested block stands in two places")?;
        }
        self.check_scope(data.args.iter().copied())?;
        signature::check(self.module, self.function, data)
    }

    fn terminator(&self, block: Block, owner: Option<Inst>) -> Checked {
        let function = self.function;
        let terminator = &function[block].terminator;
        self.check_scope(terminator.operands())?;
        let same = |what, found: &[Value], expected: &[Value]| {
            require_types(what, &function.types(found), &function.types(expected))
        };
        let test = |value| require_types("the condition", &[function.ty(value)], &[Type::BOOL]);
        for edge in terminator.edges() {
            require(self.layout.contains(edge.to), "an edge must lead to a block of the layout")?;
            require(edge.to != function.entry(), "no edge may lead to the entry")?;
            same("the edge's arguments", &edge.args, &function[edge.to].params)?;
        }
        match (terminator, owner.map(|owner| (&function[owner].op, &function[owner].results))) {
            (Terminator::Jump(_) | Terminator::Unreachable, None) => Ok(()),
            (&Terminator::Branch { condition, .. }, None) => test(condition),
            (Terminator::Return(values), None) => {
                require_types("the returned values", &function.types(values), &function.returns)
            }
            (_, None) => Err("only a nested block can end in this".into()),
            (Terminator::Repeat { again, next, results }, Some((Op::Loop(_), outputs))) => {
                test(*again)?;
                same("the next values", next, &function[block].params)?;
                same("the loop's results", results, outputs)
            }
            (_, Some((Op::Loop(_), _))) => Err("a loop's body must end in `repeat`".into()),
            (Terminator::Yield(values), Some((_, outputs))) => {
                same("the yielded values", values, outputs)
            }
            (_, Some(_)) => Err("this nested block must end in `yield`".into()),
        }
    }
}

//! Reads one function. Operands get their values at its end, so one may stand above its definition.

use std::iter::repeat_n;

use cranelift_entity::packed_option::ReservedValue;
use rustc_hash::FxHashMap;

use super::lex::{END_OF_LINE, Parsed, Tokens, error};
use super::literal::{self, implied_by_inst, implied_by_terminator, is_literal};
use super::operand::{Operand, binding, operand};
use super::parse_module::Scope;
use super::parse_op::{flags, hinted, infer, plain_op};
use crate::{
    Block, Edge, Flags, Function, Inst, Location, Op, Slot, SlotData, Symbol, Terminator, Type,
    Value, Values,
};

/// How deep the parser lets blocks nest.
pub const MAX_NESTING: usize = 200;

struct Parser<'a, 'p> {
    tokens: &'p mut Tokens<'a>,
    scope: &'p Scope,
    function: Function,
    values: FxHashMap<&'a str, Value>,
    slots: FxHashMap<&'a str, Slot>,
    /// Each label's block and, until it is defined, the line that first used it.
    labels: FxHashMap<&'a str, (Block, Option<usize>)>,
    arguments: Vec<(Inst, Vec<Operand<'a>>)>,
    terminators: FxHashMap<Block, Vec<Operand<'a>>>,
    owners: FxHashMap<Block, Inst>,
    depth: usize,
}

/// Reads from after `fn` to the end of the function's last line.
pub(super) fn parse_function(tokens: &mut Tokens, scope: &Scope) -> Parsed<Function> {
    let function = Function::new(tokens.symbol()?, &[], &[]);
    let (values, slots, labels, arguments, terminators, owners, depth) = Default::default();
    let mut parser = Parser {
        tokens,
        scope,
        function,
        values,
        slots,
        labels,
        arguments,
        terminators,
        owners,
        depth,
    };
    parser.parameters(parser.function.entry())?;
    if parser.tokens.eat("->") {
        parser.function.returns = parser.tokens.list(Tokens::ty)?;
    }
    if parser.tokens.eat("{") {
        parser.body()?;
        parser.resolve()?;
    }
    Ok(parser.function)
}

fn unresolved(count: usize) -> Values {
    repeat_n(Value::reserved_value(), count).collect()
}

impl<'a> Parser<'a, '_> {
    fn body(&mut self) -> Parsed<()> {
        self.tokens.expect(END_OF_LINE)?;
        while !self.at_results() && self.tokens.eat("slot") {
            let name = self.tokens.word("a name")?;
            let (size, align) = (self.tokens.setting("size")?, self.tokens.setting("align")?);
            if self.slots.insert(name, self.function.slots.push(SlotData { size, align })).is_some()
            {
                return error(self.tokens.line(), format!("the slot `{name}` is defined twice"));
            }
            self.tokens.expect(END_OF_LINE)?;
        }
        self.block(self.function.entry())?;
        while !self.tokens.eat("}") {
            let block = self.define_label()?;
            self.block(block)?;
        }
        match self.labels.iter().filter_map(|(name, &(_, used))| Some((used?, name))).min() {
            Some((line, name)) => error(line, format!("the block `{name}` is not defined")),
            None => Ok(()),
        }
    }

    fn at_label(&self) -> bool {
        self.tokens.rest_of_line().last() == Some(":")
    }

    fn at_results(&self) -> bool {
        matches!(self.tokens.ahead(1), "=" | ":" | ",")
    }

    fn define_label(&mut self) -> Parsed<Block> {
        if !self.at_label() {
            return self.tokens.expected("a label or `}`");
        }
        let name = self.tokens.peek();
        let block = self.label()?;
        if let Some((_, None)) = self.labels.insert(name, (block, None)) {
            return error(self.tokens.line(), format!("the block `{name}` is defined twice"));
        }
        self.function.layout.push(block);
        self.parameters(block)?;
        self.tokens.expect(":")?;
        self.tokens.expect(END_OF_LINE)?;
        Ok(block)
    }

    fn label(&mut self) -> Parsed<Block> {
        let (line, name) = (self.tokens.line(), self.tokens.word("a label")?);
        Ok(self.labels.entry(name).or_insert_with(|| (self.function.add_block(&[]), Some(line))).0)
    }

    fn parameters(&mut self, block: Block) -> Parsed<()> {
        let names = self.tokens.group(operand)?;
        names.into_iter().try_for_each(|name| self.add_param(block, name, None))
    }

    fn add_param(&mut self, block: Block, name: Operand<'a>, inferred: Option<Type>) -> Parsed<()> {
        let value = self.function.add_param(block, name.type_or(inferred)?);
        self.define(name, value)
    }

    fn define(&mut self, Operand { word, line, .. }: Operand<'a>, value: Value) -> Parsed<()> {
        if is_literal(word) || word == "at" {
            return error(line, format!("`{word}` cannot name a value"));
        }
        match self.values.insert(word, value) {
            Some(_) => error(line, format!("`{word}` is defined twice")),
            None => Ok(()),
        }
    }

    fn known_type(&self, operand: &Operand) -> Option<Type> {
        self.values.get(operand.word).map(|&value| self.function.ty(value)).or(operand.ty)
    }

    /// Reads instructions up to and including a terminator.
    fn block(&mut self, block: Block) -> Parsed<()> {
        loop {
            if self.depth > 0 && self.tokens.peek() == "}" {
                self.function[block].terminator = Terminator::Yield(Values::new());
                return Ok(());
            }
            if self.at_label() || self.tokens.peek() == "}" {
                return self.tokens.expected("an instruction or a terminator");
            }
            if !self.at_results() && self.terminator(block)? {
                return self.tokens.expect(END_OF_LINE);
            }
            let inst = self.inst()?;
            self.function[block].insts.push(inst);
            self.tokens.expect(END_OF_LINE)?;
        }
    }

    fn nested(&mut self, block: Block) -> Parsed<()> {
        if self.depth == MAX_NESTING {
            return error(self.tokens.line(), format!("blocks nest more than {MAX_NESTING} deep"));
        }
        self.tokens.expect("{")?;
        self.tokens.expect(END_OF_LINE)?;
        self.depth += 1;
        self.block(block)?;
        self.depth -= 1;
        self.tokens.expect("}")
    }

    fn operands(&mut self) -> Parsed<Vec<Operand<'a>>> {
        let is_any = self.tokens.at_word() && self.tokens.peek() != "at";
        if is_any { self.tokens.list(operand) } else { Ok(Vec::new()) }
    }

    /// Reads a terminator, if one comes next.
    fn terminator(&mut self, block: Block) -> Parsed<bool> {
        let mut all = Vec::new();
        let mut keep = |operands: Vec<Operand<'a>>| {
            all.extend(&operands);
            unresolved(operands.len())
        };
        let word = self.tokens.peek();
        self.function[block].terminator = if self.tokens.eat("jump") {
            Terminator::Jump(Edge { to: self.label()?, args: keep(self.tokens.group(operand)?) })
        } else if let Some(hint) = hinted(word, "branch") {
            self.tokens.expect(word)?;
            let condition = keep(vec![operand(self.tokens)?])[0];
            let mut edge = || {
                self.tokens.expect(",")?;
                Ok(Edge { to: self.label()?, args: keep(self.tokens.group(operand)?) })
            };
            Terminator::Branch { condition, then: edge()?, otherwise: edge()?, hint }
        } else if self.tokens.eat("return") {
            Terminator::Return(keep(self.operands()?))
        } else if self.tokens.eat("unreachable") {
            Terminator::Unreachable
        } else if self.tokens.eat("yield") {
            Terminator::Yield(keep(self.operands()?))
        } else if self.tokens.eat("repeat") {
            let again = keep(vec![operand(self.tokens)?])[0];
            let mut part = |keyword| match self.tokens.eat(keyword) {
                true => self.tokens.group(operand).map(&mut keep),
                false => Ok(Values::new()),
            };
            Terminator::Repeat { again, next: part("next")?, results: part("exit")? }
        } else {
            return Ok(false);
        };
        self.terminators.insert(block, all);
        Ok(true)
    }

    fn inst(&mut self) -> Parsed<Inst> {
        let mut names = Vec::new();
        if self.at_results() {
            names = self.tokens.list(operand)?;
            self.tokens.expect("=")?;
        }
        let (op, flags, args) = self.operation()?;
        let location = self.location()?;
        for (index, block) in op.blocks().enumerate() {
            if index == 0 || self.tokens.eat("else") {
                self.nested(block)?;
            } else {
                self.function[block].terminator = Terminator::Yield(Values::new());
            }
        }

        let known: Vec<_> = args.iter().map(|arg| self.known_type(arg)).collect();
        let inferred = |index| {
            let passed = op.blocks().find_map(|block| self.passed_out(block, index));
            passed.or_else(|| infer(&self.scope.module, &op, &known, index))
        };
        let types = names.iter().enumerate().map(|(index, name)| name.type_or(inferred(index)));
        let types = types.collect::<Parsed<Vec<_>>>()?;
        let blocks = op.blocks();
        let inst = self.function.add_inst(op, &[], &types);
        self.owners.extend(blocks.map(|block| (block, inst)));
        (self.function[inst].flags, self.function[inst].location) = (flags, location);
        for (name, value) in names.into_iter().zip(self.function[inst].results.clone()) {
            self.define(name, value)?;
        }
        self.arguments.push((inst, args));
        Ok(inst)
    }

    /// The type that `block` gives to result `index` of its instruction.
    fn passed_out(&self, block: Block, index: usize) -> Option<Type> {
        let first = match &self.function[block].terminator {
            Terminator::Repeat { next, .. } => 1 + next.len(),
            _ => 0,
        };
        self.known_type(self.terminators.get(&block)?.get(first + index)?)
    }

    /// Reads a mnemonic and its operands. Nested blocks get their parameters and stay empty.
    fn operation(&mut self) -> Parsed<(Op, Flags, Vec<Operand<'a>>)> {
        let (line, word) = (self.tokens.line(), self.tokens.word("an operation")?);
        if let Some((op, flags)) = plain_op(word) {
            return Ok((op, flags, self.operands()?));
        }
        if let Some(hint) = hinted(word, "if") {
            let [then, otherwise] = [(); 2].map(|()| self.function.add_block(&[]));
            return Ok((Op::If { then, otherwise, hint }, Flags::NONE, self.operands()?));
        }
        let mut parts = word.split('.');
        let (op, args) = match parts.next() {
            Some("address") => (self.address()?, Vec::new()),
            Some("call") => match self.scope.symbol(self.tokens)? {
                Symbol::Function(callee) => (Op::Call(callee), self.operands()?),
                Symbol::Global(_) => return error(line, "only a function can be called"),
            },
            Some("shuffle") => self.shuffle()?,
            Some("loop") => self.loop_header()?,
            Some("for_items") => self.items_header()?,
            _ => return error(line, format!("`{word}` is not an operation")),
        };
        match flags(parts) {
            Some(flags) => Ok((op, flags, args)),
            None => error(line, format!("`{word}` is not an operation")),
        }
    }

    fn address(&mut self) -> Parsed<Op> {
        if self.tokens.peek() != "@" {
            let slot = self.tokens.read("a slot or a symbol", |name| self.slots.get(name))?;
            return Ok(Op::SlotAddress(*slot));
        }
        Ok(match self.scope.symbol(self.tokens)? {
            Symbol::Global(id) => Op::GlobalAddress(id),
            Symbol::Function(id) => Op::FunctionAddress(id),
        })
    }

    fn shuffle(&mut self) -> Parsed<(Op, Vec<Operand<'a>>)> {
        let args = self.operands()?;
        self.tokens.expect("[")?;
        let picks = self.tokens.list(Tokens::number)?;
        self.tokens.expect("]")?;
        Ok((Op::Shuffle(picks.into()), args))
    }

    fn loop_header(&mut self) -> Parsed<(Op, Vec<Operand<'a>>)> {
        let body = self.function.add_block(&[]);
        let bindings = self.tokens.group(binding)?;
        for (name, first) in &bindings {
            self.add_param(body, *name, self.known_type(first))?;
        }
        Ok((Op::Loop(body), bindings.into_iter().map(|(_, first)| first).collect()))
    }

    fn items_header(&mut self) -> Parsed<(Op, Vec<Operand<'a>>)> {
        let body = self.function.add_block(&[]);
        let ranges = self.tokens.group(|tokens| {
            let (name, start) = binding(tokens)?;
            tokens.expect("to")?;
            Ok((name, start, operand(tokens)?))
        })?;
        if ranges.len() != 3 {
            return error(self.tokens.line(), "`for_items` takes three ranges");
        }
        for &(name, ..) in &ranges {
            self.add_param(body, Operand { ty: None, ..name }, Some(Type::I32))?;
        }
        let starts = ranges.iter().map(|range| range.1);
        Ok((Op::ForItems(body), starts.chain(ranges.iter().map(|range| range.2)).collect()))
    }

    fn location(&mut self) -> Parsed<Location> {
        if !self.tokens.eat("at") {
            return Ok(Location::default());
        }
        let first = self.tokens.number()?;
        Ok(match self.tokens.eat(":") {
            true => Location { file: first, line: self.tokens.number()? },
            false => Location { file: 0, line: first },
        })
    }

    fn resolve(&mut self) -> Parsed<()> {
        // Named operands come first, because they imply the types of literals.
        let literal = self.function.undefined(Type::BOOL);
        for (inst, args) in std::mem::take(&mut self.arguments) {
            let named = args.iter().map(|arg| self.values.get(arg.word).map_or(literal, |&it| it));
            self.function[inst].args = named.collect();
            for (index, &arg) in args.iter().enumerate() {
                let implied = implied_by_inst(&self.function, inst, index);
                self.function[inst].args[index] = self.value(arg, implied)?;
            }
        }
        for (block, operands) in std::mem::take(&mut self.terminators) {
            let owner = self.owners.get(&block).copied();
            let implied = implied_by_terminator(&self.function, block, owner);
            let values = operands.into_iter().zip(implied).map(|(it, ty)| self.value(it, ty));
            let values = values.collect::<Parsed<Vec<_>>>()?;
            for (place, value) in self.function[block].terminator.operands_mut().zip(values) {
                *place = value;
            }
        }
        Ok(())
    }

    fn value(&mut self, operand: Operand, implied: Option<Type>) -> Parsed<Value> {
        let Operand { word, line, .. } = operand;
        if !is_literal(word) {
            return match self.values.get(word) {
                Some(&value) if operand.ty.is_none_or(|ty| ty == self.function.ty(value)) => {
                    Ok(value)
                }
                Some(&value) => {
                    error(line, format!("`{word}` has type {}", self.function.ty(value)))
                }
                None => error(line, format!("`{word}` is not defined")),
            };
        }
        let ty = operand.type_or(implied)?;
        match literal::read(word, ty) {
            Some(bits) => Ok(self.function.constant(ty, bits)),
            None if word == "undef" => Ok(self.function.undefined(ty)),
            None => error(line, format!("`{word}` is not a value of type {ty}")),
        }
    }
}

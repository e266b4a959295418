//! Instructions and their operands. All instructions share one grammar.

use super::{Parser, Token};
use crate::error::{Error, Result};
use crate::syntax::{Instruction, Name, Operand, Sum};

/// More than any instruction takes.
const MAX_PARTS: usize = 16;

impl<'t> Parser<'t> {
    pub(super) fn instruction(&mut self) -> Result<Instruction<'t>> {
        let guard = if self.eat("@") { Some(Operand::Name(self.operand_name()?)) } else { None };
        let (line, opcode) = (self.line, self.take(Token::Name, "an instruction")?);
        let mut modifiers = Vec::new();
        while self.token == Token::Dotted && modifiers.len() < MAX_PARTS {
            modifiers.push(&self.advance()[1..]);
        }
        // Some of these have operands of their own kind.
        if let Some(family) = unsupported_family(opcode, &modifiers) {
            let name = [&[opcode], &modifiers[..]].concat().join(".");
            return Err(Error::unsupported(
                line,
                format_args!("the {family} instruction '{name}'"),
            ));
        }
        let operands = self.list(";", |this| match this.text() {
            "(" if opcode == "call" => this.group(")").map(Operand::List),
            "{" => this.group("}").map(Operand::Vector),
            "[" => this.address(),
            _ => this.pair(),
        })?;
        if operands.len() > MAX_PARTS {
            return Err(Error::invalid(line, format_args!("'{opcode}' has too many operands")));
        }
        Ok(Instruction { line, guard, opcode, modifiers, operands })
    }

    fn group(&mut self, close: &str) -> Result<Vec<Operand<'t>>> {
        self.advance();
        self.list(close, Self::scalar)
    }

    fn address(&mut self) -> Result<Operand<'t>> {
        let sum = self.bracketed_sum()?;
        self.eat(".unified");
        Ok(Operand::Address(sum))
    }

    fn bracketed_sum(&mut self) -> Result<Sum<'t>> {
        self.expect("[")?;
        let sum = match self.is_at_symbol() {
            true => Sum { base: Some(self.advance()), offset: self.offset()? },
            false => Sum { base: None, offset: self.integer()? as i64 },
        };
        self.expect("]").map(|()| sum)
    }

    fn pair(&mut self) -> Result<Operand<'t>> {
        let first = self.scalar()?;
        Ok(if self.eat("|") { Operand::Pair(Box::new([first, self.scalar()?])) } else { first })
    }

    fn scalar(&mut self) -> Result<Operand<'t>> {
        if self.eat("_") {
            return Ok(Operand::Sink);
        }
        let has_prefix = matches!(self.text(), "!" | "-") && self.ahead().is_at_symbol();
        if !has_prefix && !self.is_at_symbol() {
            return self.constant().map(Operand::Number);
        }
        let name = self.operand_name()?;
        Ok(match self.text() {
            _ if has_prefix || name.selector.is_some() => Operand::Name(name),
            "[" => Operand::Element(name.text, self.bracketed_sum()?),
            "+" | "-" => Operand::Offset(Sum { base: Some(name.text), offset: self.offset()? }),
            _ => Operand::Name(name),
        })
    }

    fn operand_name(&mut self) -> Result<Name<'t>> {
        let (is_inverted, is_negated, text) = (self.eat("!"), self.eat("-"), self.name()?);
        let selector = (self.token == Token::Dotted).then(|| &self.advance()[1..]);
        Ok(Name { text, selector, is_inverted, is_negated })
    }
}

fn unsupported_family(opcode: &str, modifiers: &[&str]) -> Option<&'static str> {
    Some(match (opcode, modifiers) {
        ("mma" | "wmma" | "wgmma" | "tcgen05" | "ldmatrix" | "stmatrix" | "movmatrix", _) => {
            "tensor-core"
        }
        ("tex" | "tld4" | "txq" | "istypep", _) => "texture",
        ("suld" | "sust" | "sured" | "suq", _) => "surface",
        ("mapa" | "getctarank" | "clusterlaunchcontrol", _) | ("barrier", ["cluster", ..]) => {
            "cluster"
        }
        ("tensormap" | "multimem" | "elect" | "griddepcontrol" | "setmaxnreg", _)
        | ("cp", ["async", "bulk", ..] | ["reduce", ..])
        | ("st" | "red", ["async" | "bulk", ..])
        | ("mbarrier", ["expect_tx" | "complete_tx", ..] | [_, "expect_tx", ..]) => "sm_90",
        _ => return None,
    })
}

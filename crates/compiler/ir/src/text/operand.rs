//! Operands as they are written, before names have their values.

use super::lex::{Parsed, Tokens, error};
use crate::Type;

/// A name or a literal, with the type written after it.
#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub word: &'a str,
    pub ty: Option<Type>,
    pub line: usize,
}

pub(super) fn operand<'a>(tokens: &mut Tokens<'a>) -> Parsed<Operand<'a>> {
    Ok(Operand { line: tokens.line(), word: tokens.word("a value")?, ty: tokens.annotation()? })
}

/// `name = operand`.
pub(super) fn binding<'a>(tokens: &mut Tokens<'a>) -> Parsed<(Operand<'a>, Operand<'a>)> {
    let name = operand(tokens)?;
    tokens.expect("=")?;
    Ok((name, operand(tokens)?))
}

impl Operand<'_> {
    pub fn type_or(self, inferred: Option<Type>) -> Parsed<Type> {
        match self.ty.or(inferred) {
            Some(ty) => Ok(ty),
            None => error(self.line, format!("`{0}` needs a type, as in `{0}: i32`", self.word)),
        }
    }
}

//! From text to a syntax tree, by recursive descent.

mod constant;
mod function;
mod instruction;
mod lex;
mod variable;

use std::ops::RangeInclusive;

use logos::{Lexer, Logos};

use self::lex::Token;
use crate::MAX_NESTING;
use crate::error::{Error, ErrorKind, Result};
use crate::syntax::{Alias, Linkage, Module};

const LAST_MAJOR_VERSION: u32 = 9;
const ARCHITECTURES: RangeInclusive<u32> = 20..=129;

pub fn parse(text: &str) -> Result<Module<'_>> {
    let lexer = Token::lexer(text);
    let mut parser = Parser { lexer, token: Token::End, line: 1, depth: 0, initial_bytes: 0 };
    parser.advance();
    parser.module()
}

#[derive(Clone)]
struct Parser<'t> {
    /// Stands at `token`.
    lexer: Lexer<'t, Token>,
    token: Token,
    line: u32,
    depth: u32,
    /// What the initializers so far hold.
    initial_bytes: usize,
}

impl<'t> Parser<'t> {
    fn module(&mut self) -> Result<Module<'t>> {
        self.version()?;
        self.target()?;
        let mut module = Module::default();
        while self.token != Token::End {
            if !self.module_directive(&mut module)? {
                let linkage = self.linkage();
                match self.text() {
                    ".entry" | ".func" => module.functions.push(self.function(linkage)?),
                    _ => self.variables(linkage, |variable| module.variables.push(variable))?,
                }
            }
        }
        Ok(module)
    }

    fn version(&mut self) -> Result<()> {
        self.expect(".version").map_err(|error| error.of_kind(ErrorKind::NotPtx))?;
        let major = self.text().split_once('.').and_then(|(major, _)| major.parse::<u32>().ok());
        if major.ok_or_else(|| self.expected("a version"))? > LAST_MAJOR_VERSION {
            let message = format_args!("PTX {} is newer than {LAST_MAJOR_VERSION}.x", self.text());
            return Err(Error::invalid(self.line, message).of_kind(ErrorKind::TooNew));
        }
        self.advance();
        Ok(())
    }

    /// Any architecture will do. Instructions that came after 8.0 are refused one by one.
    fn target(&mut self) -> Result<()> {
        self.expect(".target")?;
        let is_known = |name: &str| {
            let number = name.strip_prefix("sm_").or(name.strip_prefix("compute_"));
            let number = number.and_then(|it| it.trim_end_matches(['a', 'f']).parse().ok());
            number.is_some_and(|number| ARCHITECTURES.contains(&number))
                || matches!(name, "debug" | "texmode_unified" | "texmode_independent")
        };
        self.separated(|this| match is_known(this.text()) {
            true => Ok(this.advance()),
            false => Err(this.expected("a target such as 'sm_80'")),
        })
        .map(drop)
    }

    /// Reads a directive that declares nothing, if one is next.
    fn module_directive(&mut self, module: &mut Module<'t>) -> Result<bool> {
        let line = self.line;
        if self.text() == ".target" {
            self.target()?;
        } else if self.eat(".address_size") {
            if self.integer()? != 64 {
                return Err(Error::unsupported(line, "an address size other than 64"));
            }
        } else if self.eat(".file") {
            module.files.push(self.file()?);
        } else if self.eat(".section") {
            self.advance();
            self.skip_group("{", "}")?;
        } else if self.eat(".alias") {
            let name = self.name()?;
            self.expect(",")?;
            module.aliases.push(Alias { line, name, target: self.name()? });
        } else {
            return Ok(self.pragma()? || self.eat(";"));
        }
        Ok(true)
    }

    /// `1 "directory" "name", time, size`, of which the number and one string must be there.
    fn file(&mut self) -> Result<(u64, &'t str)> {
        let number = self.integer()?;
        let mut name = self.take(Token::String, "a file's name")?;
        if self.token == Token::String {
            name = self.advance();
        }
        while self.eat(",") {
            self.integer()?;
        }
        Ok((number, &name[1..name.len() - 1]))
    }

    fn pragma(&mut self) -> Result<bool> {
        if !self.eat(".pragma") {
            return Ok(false);
        }
        self.separated(|this| this.take(Token::String, "a string"))?;
        self.expect(";").map(|()| true)
    }

    fn linkage(&mut self) -> Linkage {
        let linkage = match self.text() {
            ".visible" => Linkage::Visible,
            ".weak" | ".common" => Linkage::Weak,
            ".extern" => Linkage::Extern,
            _ => return Linkage::Internal,
        };
        self.advance();
        linkage
    }

    fn text(&self) -> &'t str {
        self.lexer.slice()
    }

    /// Gives the text of the token that it leaves.
    fn advance(&mut self) -> &'t str {
        let (text, from) = (self.text(), self.lexer.span().start);
        self.token = self.lexer.next().map_or(Token::End, |token| token.unwrap_or(Token::Stray));
        let passed = &self.lexer.source().as_bytes()[from..self.lexer.span().start];
        self.line += passed.iter().filter(|&&byte| byte == b'\n').count() as u32;
        text
    }

    /// The parser as it will be after the next token.
    fn ahead(&self) -> Self {
        let mut ahead = self.clone();
        ahead.advance();
        ahead
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.text() == text;
        if is_next {
            self.advance();
        }
        is_next
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("'{text}'"))) }
    }

    fn take(&mut self, token: Token, what: &str) -> Result<&'t str> {
        if self.token == token { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    fn name(&mut self) -> Result<&'t str> {
        self.take(Token::Name, "a name")
    }

    fn expected(&self, what: &str) -> Error {
        let found = match self.token {
            Token::End => "the end of the text".to_owned(),
            _ => format!("'{}'", self.text().escape_debug().take(60).collect::<String>()),
        };
        Error::invalid(self.line, format_args!("expected {what}, but found {found}"))
    }

    /// One or more items with commas between them.
    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items with commas between them, and then `close`.
    fn list<T>(&mut self, close: &str, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let items = if self.text() == close { Vec::new() } else { self.separated(item)? };
        self.expect(close).map(|()| items)
    }

    fn skip_group(&mut self, open: &str, close: &str) -> Result<()> {
        self.expect(open)?;
        let mut depth = 1;
        while depth > 0 {
            if matches!(self.token, Token::End | Token::Stray) {
                return self.expect(close);
            }
            let text = self.advance();
            depth += i32::from(text == open) - i32::from(text == close);
        }
        Ok(())
    }

    /// Every recursion passes through this, which keeps the stack small.
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            let message = format_args!("this is nested more than {MAX_NESTING} levels deep");
            return Err(Error::invalid(self.line, message));
        }
        self.depth += 1;
        let parsed = inner(self);
        self.depth -= 1;
        parsed
    }
}

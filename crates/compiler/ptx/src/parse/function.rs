//! Functions and their statements.

use super::{Parser, Token};
use crate::error::{Error, Result};
use crate::syntax::{Function, Labelled, Linkage, Signature, Statement, Variable};

impl<'t> Parser<'t> {
    pub(super) fn function(&mut self, linkage: Linkage) -> Result<Function<'t>> {
        let (line, is_kernel) = (self.line, self.advance() == ".entry");
        if self.text() == ".attribute" {
            self.attribute()?;
        }
        let results = if is_kernel { Vec::new() } else { self.parameters()? };
        let name = self.name()?;
        let signature = Signature { results, parameters: self.parameters()? };
        let (mut max_threads, mut required_threads) = (None, None);
        loop {
            match self.text() {
                ".maxntid" => max_threads = Some(self.block_shape()?),
                ".reqntid" => required_threads = Some(self.block_shape()?),
                word @ (".reqnctapercluster" | ".explicitcluster" | ".blocksareclusters") => {
                    return Err(Error::unsupported(self.line, format_args!("'{word}'")));
                }
                _ if self.advice()? || self.pragma()? => {}
                _ => break,
            }
        }
        // A prototype needs no semicolon.
        let body = if self.text() == "{" { Some(self.block()?) } else { None };
        Ok(Function {
            line,
            name,
            linkage,
            is_kernel,
            signature,
            max_threads,
            required_threads,
            body,
        })
    }

    fn parameters(&mut self) -> Result<Vec<Variable<'t>>> {
        if self.eat("(") { self.list(")", Self::parameter) } else { Ok(Vec::new()) }
    }

    fn block_shape(&mut self) -> Result<[u32; 3]> {
        let line = self.line;
        self.advance();
        let mut sizes = self.separated(Self::count)?;
        sizes.resize(sizes.len().max(3), 1);
        let shape = sizes.try_into().ok().filter(|shape: &[u32; 3]| !shape.contains(&0));
        shape.ok_or_else(|| Error::invalid(line, "a block has up to three sizes, and none is zero"))
    }

    /// Skips a directive that only guides a GPU's compiler, if one is next.
    fn advice(&mut self) -> Result<bool> {
        match self.text() {
            ".maxnreg"
            | ".minnctapersm"
            | ".maxnctapersm"
            | ".maxclusterrank"
            | ".abi_preserve"
            | ".abi_preserve_control" => {
                self.advance();
                self.count().map(|_| true)
            }
            _ => Ok(self.eat(".noreturn")),
        }
    }

    fn block(&mut self) -> Result<Vec<Statement<'t>>> {
        self.expect("{")?;
        let mut statements = Vec::new();
        while !self.eat("}") {
            let statement = match self.text() {
                "{" => Statement::Block(self.nested(Self::block)?),
                ".loc" => self.location()?,
                _ if self.eat(";") || self.pragma()? => continue,
                _ if self.token == Token::Dotted => {
                    let linkage = self.linkage();
                    self.variables(linkage, |it| statements.push(Statement::Variable(it)))?;
                    continue;
                }
                _ if self.token == Token::Name && self.ahead().text() == ":" => self.label()?,
                _ => Statement::Instruction(self.instruction()?),
            };
            statements.push(statement);
        }
        Ok(statements)
    }

    /// `.loc 1 20 3`, perhaps with `, function_name label+8, inlined_at 1 40 5`.
    fn location(&mut self) -> Result<Statement<'t>> {
        self.advance();
        let (file, line, _column) = (self.count()?.into(), self.count()?, self.count()?);
        if self.eat(",") {
            self.expect("function_name")?;
            self.advance();
            self.offset()?;
            self.expect(",")?;
            self.expect("inlined_at")?;
            (0..3).try_for_each(|_| self.count().map(drop))?;
        }
        Ok(Statement::Location { file, line })
    }

    fn label(&mut self) -> Result<Statement<'t>> {
        let (line, name) = (self.line, self.advance());
        self.expect(":")?;
        let labelled = if self.eat(".callprototype") {
            let results = self.parameters()?;
            self.expect("_")?;
            let parameters = self.parameters()?;
            while self.advice()? {}
            Labelled::Prototype(Signature { results, parameters })
        } else if self.eat(".branchtargets") {
            Labelled::BranchTargets(self.list(";", Self::name)?)
        } else if self.eat(".calltargets") {
            Labelled::CallTargets(self.list(";", Self::name)?)
        } else {
            Labelled::Code
        };
        Ok(Statement::Label { line, name, labelled })
    }
}

//! Reads what stands at the top level: files, globals and functions.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::lex::{END_OF_LINE, ParseError, Parsed, Tokens, error};
use super::parse_function::parse_function;
use super::words::Word;
use crate::{FunctionId, Global, GlobalId, Module, Space, Symbol};

/// Reads the text format. The module is as written: it may not pass the verifier.
///
/// Blocks nest at most [`MAX_NESTING`](crate::MAX_NESTING) deep.
pub fn parse(text: &str) -> Result<Module, ParseError> {
    let tokens = &mut Tokens::new(text)?;
    let mut scope = Scope { module: Module::default(), symbols: find_symbols(tokens.clone())? };
    while !tokens.peek().is_empty() {
        if tokens.eat("file") {
            scope.module.files.push(tokens.string()?);
        } else if tokens.eat("global") {
            let global = parse_global(tokens, &scope)?;
            scope.module.globals.push(global);
        } else if tokens.eat("fn") {
            let function = parse_function(tokens, &scope)?;
            scope.module.functions.push(function);
        } else {
            return tokens.expected("`file`, `global` or `fn`");
        }
        tokens.expect(END_OF_LINE)?;
    }
    Ok(scope.module)
}

pub(super) struct Scope {
    /// What has been read so far.
    pub module: Module,
    /// Every symbol of the text.
    symbols: FxHashMap<String, Symbol>,
}

impl Scope {
    pub fn symbol(&self, tokens: &mut Tokens) -> Parsed<Symbol> {
        let name = tokens.symbol()?;
        match self.symbols.get(&name) {
            Some(&symbol) => Ok(symbol),
            None => error(tokens.line(), format!("`@{name}` is not defined")),
        }
    }
}

/// Numbers the symbols beforehand, so that one can be used above its definition.
fn find_symbols(mut tokens: Tokens) -> Parsed<FxHashMap<String, Symbol>> {
    let mut symbols = FxHashMap::default();
    let mut functions = 0;
    while !tokens.peek().is_empty() {
        let is_function = tokens.peek() == "fn";
        if tokens.ahead(1) == "@" && (tokens.eat("fn") || tokens.eat("global")) {
            let symbol = match is_function {
                true => Symbol::Function(FunctionId::new(functions)),
                false => Symbol::Global(GlobalId::new(symbols.len() - functions)),
            };
            functions += usize::from(is_function);
            let name = tokens.symbol()?;
            if symbols.insert(name.clone(), symbol).is_some() {
                return error(tokens.line(), format!("`@{name}` is defined twice"));
            }
        }
        tokens.skip_line();
    }
    Ok(symbols)
}

fn parse_global(tokens: &mut Tokens, scope: &Scope) -> Parsed<Global> {
    let mut global = Global {
        name: tokens.symbol()?,
        space: tokens.read("an address space", Space::from_word)?,
        size: tokens.setting("size")?,
        align: tokens.setting("align")?,
        bytes: if tokens.eat("bytes") { tokens.bytes()? } else { Vec::new() },
        addresses: Vec::new(),
    };
    while tokens.eat("address") {
        global.addresses.push((tokens.number()?, scope.symbol(tokens)?));
    }
    Ok(global)
}

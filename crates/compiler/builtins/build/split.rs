//! Cuts the LLVM assembly of one source file into modules that are quick to load.
//!
//! Neighbouring definitions share a module up to a size. Each module gets its own copy of the
//! `static` functions and tables that it reaches, and declares the rest of what it calls.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result, ensure};

/// Loading a module costs about as much as reading this much assembly's worth of bitcode.
const MODULE_BYTES: usize = 8 << 10;

pub struct Module<'a> {
    pub symbols: Vec<&'a str>,
    pub assembly: String,
}

/// A function, variable or declaration, as LLVM prints it.
#[derive(Clone, Copy)]
struct Global<'a> {
    name: &'a str,
    text: &'a str,
}

impl Global<'_> {
    fn is_exported(self) -> bool {
        self.text.starts_with("define ") && !self.text.starts_with("define internal ")
    }

    /// What stands between `define` and the body, less the linkage.
    fn signature(&self) -> &str {
        let rest = self.text.trim_start_matches("define ").trim_start_matches("dso_local ");
        rest.split_once(" {\n").map_or(rest, |(signature, _)| signature)
    }

    fn body(&self) -> &str {
        self.text.split_once(" {\n").map_or("", |(_, body)| body)
    }
}

pub fn split(assembly: &str) -> Result<Vec<Module<'_>>> {
    let (common, globals) = parse(assembly)?;
    let by_name = globals.iter().map(|&global| (global.name, global)).collect();

    let mut groups: Vec<Vec<Global>> = Vec::new();
    let mut room = 0;
    for global in globals.into_iter().filter(|global| global.is_exported()) {
        match groups.last_mut() {
            Some(group) if global.text.len() <= room => group.push(global),
            _ => {
                groups.push(vec![global]);
                room = MODULE_BYTES;
            }
        }
        room = room.saturating_sub(global.text.len());
    }
    Ok(groups.iter().map(|group| module(&common, group, &by_name)).collect())
}

/// Gives the lines that every module needs (target, types, attributes, metadata), and the globals.
fn parse(mut rest: &str) -> Result<(String, Vec<Global<'_>>)> {
    let mut common = String::new();
    let mut globals = Vec::new();
    while !rest.is_empty() {
        let end = if rest.starts_with("define ") { "\n}\n" } else { "\n" };
        let length = rest.find(end).context("the assembly is cut short")? + end.len();
        let text;
        (text, rest) = rest.split_at(length);

        if ["define ", "declare ", "@"].iter().any(|start| text.starts_with(start)) {
            let name = names(text).next().context("a global has no name")?;
            let is_shared_table = text.starts_with('@')
                && !["= internal ", "= private "].iter().any(|linkage| text.contains(linkage));
            ensure!(!is_shared_table, "the variable {name} must be static");
            globals.push(Global { name, text });
        } else if is_common(text) {
            common += text;
        }
    }
    Ok((common, globals))
}

fn is_common(line: &str) -> bool {
    match line.strip_prefix('!') {
        Some(metadata) => metadata.starts_with(|c: char| c.is_ascii_digit()),
        None => ["target ", "%", "attributes "].iter().any(|start| line.starts_with(start)),
    }
}

/// The globals that `text` mentions.
fn names(text: &str) -> impl Iterator<Item = &str> {
    let ends_name = |c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == '.');
    text.split('@').skip(1).filter_map(move |rest| rest.split(ends_name).next())
}

fn module<'a>(
    common: &str,
    exported: &[Global<'a>],
    by_name: &HashMap<&str, Global<'a>>,
) -> Module<'a> {
    let symbols: Vec<_> = exported.iter().map(|global| global.name).collect();
    let mut assembly = format!("source_filename = \"builtins\"\n{common}");
    for global in exported {
        // LLVM links such a definition only if it is used, and prefers the program's own.
        assembly += &format!("define linkonce_odr {} {{\n{}", global.signature(), global.body());
    }

    let mut present: BTreeSet<_> = symbols.iter().copied().collect();
    let mut wanted: Vec<_> = exported.iter().flat_map(|global| names(global.text)).collect();
    while let Some(name) = wanted.pop() {
        let Some(global) = by_name.get(name).filter(|_| present.insert(name)) else { continue };
        if global.is_exported() {
            assembly += &format!("declare {}\n", global.signature());
        } else {
            assembly += global.text;
            wanted.extend(names(global.text));
        }
    }
    Module { symbols, assembly }
}

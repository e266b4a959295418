//! Repeats OpenCL C text for each type, vector width and address space.
//!
//! ```c
//! #for T in floats, N in widths, U = unsigned(T)
//! BUILTIN $T$N fabs($T$N x) { return as_$T$N(as_$U$N(x) << 1 >> 1); }
//! #endfor
//! ```
//!
//! A clause is `NAME in WORD...`, where a word is itself or one of [`SETS`], or
//! `NAME = property(OTHER)` (see [`property`]). Names are upper-case letters, and `_` is the empty
//! word. Loops nest. `#include "file"` is read here, so headers may have loops too.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

const SETS: &[(&str, &str)] = &[
    ("signed", "char short int long"),
    ("unsigned", "uchar ushort uint ulong"),
    ("integers", "signed unsigned"),
    ("floats", "half float double"),
    ("types", "integers floats"),
    ("vectors", "2 3 4 8 16"),
    ("widths", "_ vectors"),
    ("writable", "global local private generic"),
    ("readable", "writable constant"),
    ("roundings", "_ _rte _rtz _rtp _rtn"),
];

type Bindings = Vec<(String, String)>;

/// Gives plain OpenCL C whose `#line` directives point back into the file.
pub fn expand(path: &Path) -> Result<String> {
    let mut out = String::new();
    expand_file(path, &Bindings::new(), &mut out)?;
    Ok(out)
}

fn expand_file(path: &Path, bindings: &Bindings, out: &mut String) -> Result<()> {
    let text = fs::read_to_string(path).with_context(|| format!("reading {}", path.display()))?;
    expand_lines(path, &(1..).zip(text.lines()).collect::<Vec<_>>(), bindings, out)
}

fn expand_lines(
    path: &Path,
    mut lines: &[(u32, &str)],
    bindings: &Bindings,
    out: &mut String,
) -> Result<()> {
    let mut is_in_step = false;
    while let Some((&(number, line), rest)) = lines.split_first() {
        lines = rest;
        let place = || format!("at {}:{number}", path.display());
        let directive = line.trim();
        if let Some(clauses) = directive.strip_prefix("#for ") {
            let body = loop_body(lines).context("#for has no #endfor").with_context(place)?;
            for bindings in iterations(clauses, bindings).with_context(place)? {
                expand_lines(path, body, &bindings, out)?;
            }
            lines = &lines[body.len() + 1..];
            is_in_step = false;
        } else if let Some(name) = directive.strip_prefix("#include \"") {
            expand_file(&path.with_file_name(name.trim_end_matches('"')), bindings, out)?;
            is_in_step = false;
        } else {
            if !is_in_step {
                writeln!(out, "#line {number} {path:?}")?;
                is_in_step = true;
            }
            substitute(line, bindings, out).with_context(place)?;
            out.push('\n');
        }
    }
    Ok(())
}

/// The lines before the `#endfor` that closes the current loop.
fn loop_body<'a>(lines: &'a [(u32, &'a str)]) -> Option<&'a [(u32, &'a str)]> {
    let mut depth = 1;
    let end = lines.iter().position(|(_, line)| {
        depth += i32::from(line.trim().starts_with("#for ")) - i32::from(line.trim() == "#endfor");
        depth == 0
    })?;
    Some(&lines[..end])
}

/// The bindings for each pass through a loop. The last clause changes fastest.
fn iterations(clauses: &str, outer: &Bindings) -> Result<Vec<Bindings>> {
    let mut all = vec![outer.clone()];
    for clause in clauses.split(',') {
        let mut extended = Vec::new();
        for bindings in all {
            let (name, values) = if let Some((name, list)) = clause.split_once(" in ") {
                (name, words(list))
            } else if let Some((name, call)) = clause.split_once(" = ")
                && let Some((function, argument)) = call.trim_end_matches(')').split_once('(')
            {
                (name, vec![property(function, look_up(argument, &bindings)?)?])
            } else {
                bail!("cannot read the clause {clause:?}");
            };
            for value in values {
                extended.push([bindings.as_slice(), &[(name.trim().to_owned(), value)]].concat());
            }
        }
        all = extended;
    }
    Ok(all)
}

fn words(list: &str) -> Vec<String> {
    let members = |word: &str| match SETS.iter().find(|(name, _)| *name == word) {
        Some((_, members)) => words(members),
        None if word == "_" => vec![String::new()],
        None => vec![word.to_owned()],
    };
    list.split_whitespace().flat_map(members).collect()
}

/// - `lanes` of a width: 1 for the scalar's empty width.
/// - `bits` of a type.
/// - `signed` and `unsigned` of a type: the integer types of its size.
/// - `wider` of an integer type below 64 bits: twice the size, with the same sign.
fn property(function: &str, of: &str) -> Result<String> {
    const INTEGERS: [&str; 4] = ["char", "short", "int", "long"];
    if function == "lanes" {
        return Ok(if of.is_empty() { "1" } else { of }.to_owned());
    }
    let (sign, base) = of.strip_prefix('u').map_or(("", of), |base| ("u", base));
    let rank = match base {
        "char" => 0,
        "short" | "half" => 1,
        "int" | "float" => 2,
        "long" | "double" => 3,
        _ => bail!("{of:?} is not a scalar type"),
    };
    Ok(match function {
        "bits" => (8 << rank).to_string(),
        "signed" => INTEGERS[rank].to_owned(),
        "unsigned" => format!("u{}", INTEGERS[rank]),
        "wider" if rank < 3 => format!("{sign}{}", INTEGERS[rank + 1]),
        _ => bail!("{of} has no property {function:?}"),
    })
}

fn look_up<'a>(name: &str, bindings: &'a Bindings) -> Result<&'a str> {
    let binding = bindings.iter().rfind(|(bound, _)| bound == name);
    Ok(&binding.with_context(|| format!("${name} is not bound"))?.1)
}

fn substitute(mut line: &str, bindings: &Bindings, out: &mut String) -> Result<()> {
    while let Some((before, after)) = line.split_once('$') {
        line = after.trim_start_matches(|c: char| c.is_ascii_uppercase());
        *out += before;
        *out += look_up(&after[..after.len() - line.len()], bindings)?;
    }
    *out += line;
    Ok(())
}

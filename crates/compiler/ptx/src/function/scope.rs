//! What names mean inside a function.

use heddle_ir::{Block, Value};
use rustc_hash::FxHashMap;

use super::Register;
use crate::error::Result;
use crate::link::{Symbol, defined_twice};
use crate::syntax::{Labelled, Variable};

#[derive(Clone, Copy)]
pub enum Binding<'t> {
    /// The first register, and how many there are if it is a vector.
    Registers(Register, u32),
    /// A `.local` or `.param` variable, behind this pointer.
    Private(Value, &'t Variable<'t>),
    /// A kernel's parameter that is one number.
    Argument(Value, &'t Variable<'t>),
    Symbol(Symbol<'t>),
    Label(Block),
    /// The label of a prototype or of a list of targets.
    Directive(&'t Labelled<'t>),
}

/// `%r<count>`, whose members are never listed.
#[derive(Clone, Copy)]
struct Family {
    first: Register,
    lanes: u32,
    count: u32,
}

#[derive(Default)]
pub struct Scope<'t> {
    names: FxHashMap<&'t str, Binding<'t>>,
    families: FxHashMap<&'t str, Family>,
}

impl<'t> Scope<'t> {
    pub fn bind(&mut self, line: u32, name: &'t str, binding: Binding<'t>) -> Result<()> {
        let is_new = self.names.insert(name, binding).is_none();
        if is_new { Ok(()) } else { Err(defined_twice(line, name)) }
    }

    pub fn bind_registers(&mut self, variable: &'t Variable<'t>, first: Register) -> Result<()> {
        let &Variable { line, name, lanes, .. } = variable;
        let Some(count) = variable.family else {
            return self.bind(line, name, Binding::Registers(first, lanes));
        };
        let is_new = self.families.insert(name, Family { first, lanes, count }).is_none();
        if is_new { Ok(()) } else { Err(defined_twice(line, name)) }
    }

    pub fn look_up(&self, name: &str) -> Option<Binding<'t>> {
        self.names.get(name).copied().or_else(|| self.member(name))
    }

    /// A family's own name may end in digits too.
    fn member(&self, name: &str) -> Option<Binding<'t>> {
        let digits = name.bytes().rev().take(10).take_while(u8::is_ascii_digit).count();
        (name.len() - digits..name.len()).find_map(|at| {
            let (prefix, index) = name.split_at(at);
            let Family { first, lanes, count } = *self.families.get(prefix)?;
            let index = index.parse::<u64>().ok().filter(|&index| index < count.into())?;
            Some(Binding::Registers(first.after(index * u64::from(lanes)), lanes))
        })
    }
}

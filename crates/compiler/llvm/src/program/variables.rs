//! Lays out the block of variables that all kernels of a loaded program share.
//!
//! It holds the variables in global memory, and the constants that initializers tie to them. Other
//! constants stay in each kernel's code. A variable carries its offset as metadata, so code for one
//! kernel needs no others, and a stored executable keeps its layout.

use heddle_abi::{VARIABLES_ALIGN, Variable, Variables};
use heddle_ir::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};

use super::references::named_by;
use crate::handle::{Unit, Value, space};
use crate::import::Symbols;
use crate::{Error, Module};

const OFFSET: &str = "heddle.offset";

/// Where `variable` lies in the block, if it does.
pub(crate) fn offset_in_block<'m>(unit: Unit<'m>, variable: Value<'m>) -> Option<u64> {
    Some(unit.symbol_metadata(variable, OFFSET)?.first()?.as_signed()? as u64)
}

/// Functions must have been numbered.
pub fn place_variables(module: &Module) -> Result<Variables, Error> {
    let unit = Unit::of(module);
    let (mut block, mut symbols) = (Variables::default(), Symbols::new(unit));
    let mut offsets = FxHashMap::default();
    let mut placed = Vec::new();
    for variable in shared_variables(unit) {
        let name = variable.name();
        let refuse = |problem: &str| Error(format!("the variable '{name}' {problem}"));
        let id = symbols.variable(variable).map_err(|cause| refuse(&cause))?;
        let (size, align) = (symbols.globals[id].size, symbols.globals[id].align.into());
        if align > VARIABLES_ALIGN {
            return Err(refuse(&format!("is aligned to more than {VARIABLES_ALIGN} bytes")));
        }
        let offset = offset_in_block(unit, variable).unwrap_or(block.size.next_multiple_of(align));
        // Even an empty variable has an address of its own.
        let end = offset.checked_add(size.max(1)).filter(|&end| i64::try_from(end).is_ok());
        block.size = block.size.max(end.ok_or_else(|| refuse("is too large"))?);
        unit.attach_to_symbol(variable, OFFSET, &[unit.metadata_int(64, offset as i64)]);
        offsets.insert(Symbol::Global(id), offset);
        placed.push((id, offset));
    }

    for (id, offset) in placed {
        let global = &mut symbols.globals[id];
        for &(at, symbol) in &global.addresses {
            let target = offsets.get(&symbol).ok_or_else(|| {
                Error(format!("the variable '{}' points to local memory", global.name))
            })?;
            block.addresses.push((offset + at, *target));
        }
        let (name, bytes) = (global.name.clone(), std::mem::take(&mut global.bytes).into());
        block.list.push(Variable { name, offset, size: global.size, bytes });
    }
    Ok(block)
}

/// In the order of the module.
fn shared_variables<'m>(unit: Unit<'m>) -> impl Iterator<Item = Value<'m>> {
    let can_share = |variable: &Value| {
        variable.is_variable()
            && !variable.is_declaration()
            && variable.ty().space() != Some(space::LOCAL)
    };
    let mut tied = FxHashMap::<Value, Vec<Value>>::default();
    for variable in unit.variables().filter(can_share) {
        for named in named_by(variable).into_iter().filter(can_share) {
            tied.entry(variable).or_default().push(named);
            tied.entry(named).or_default().push(variable);
        }
    }
    // Reading a stored executable drops unused variables, and with them their ties.
    let must_share = |&variable: &Value<'m>| {
        variable.ty().space() == Some(space::GLOBAL) || offset_in_block(unit, variable).is_some()
    };
    let mut pending: Vec<_> = unit.variables().filter(can_share).filter(must_share).collect();
    let mut shared = FxHashSet::default();
    while let Some(variable) = pending.pop() {
        shared.insert(variable);
        pending.extend(tied.remove(&variable).unwrap_or_default());
    }
    unit.variables().filter(move |variable| shared.contains(variable))
}

//! Keeps the places that pad a group's last sub-group out of every section.
//!
//! One guard around the whole kernel would make each of its barriers look divergent.

use heddle_ir::{Builder, Compare, Function, Nest, Op, Value};

use super::cut_sections::section_ids;
use crate::team::Team;

/// Only the first `items` places of `team` hold a work-item.
pub fn skip_padding(function: &mut Function, team: &Team, items: Value) {
    for inst in function.all_insts() {
        let Op::ForItems(body) = function[inst].op else { continue };
        let (insts, ids) = (std::mem::take(&mut function[body].insts), section_ids(function, body));
        let b = &mut Builder::new(function, body);
        let rank = team.index(b, ids);
        let is_item = b.compare(Compare::ULt, rank, items);
        b.when(is_item, |b| b.function[b.block].insts.extend(insts));
    }
}

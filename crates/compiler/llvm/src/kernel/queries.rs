//! Tells LLVM what the library's questions about the launch can answer.

use std::ops::Range;

use heddle_abi::{MAX_GROUP_ITEMS, NARROW_ID_LIMIT, Target, Variant};
use heddle_ir::Query;
use rustc_hash::FxHashMap;

use crate::handle::{Builder, Unit, Value};
use crate::{Module, machine};

const QUERIES: &[(&str, Query)] = &[
    ("__heddle_global_id", Query::GlobalId),
    ("__heddle_local_id", Query::LocalId),
    ("__heddle_group_id", Query::GroupId),
    ("__heddle_global_size", Query::GlobalSize),
    ("__heddle_local_size", Query::LocalSize),
    ("__heddle_group_count", Query::GroupCount),
    ("__heddle_global_offset", Query::GlobalOffset),
    ("__heddle_dimensions", Query::Dimensions),
    ("__heddle_sub_group_lane", Query::SubGroupLane),
    ("__heddle_sub_group_id", Query::SubGroupId),
];

/// `target` is `None` for a GPU.
pub fn answer_about_instructions(module: &mut Module, target: Option<Target>) {
    for (question, answer) in [
        ("__heddle_has_fma", target.is_none_or(machine::has_fma)),
        ("__heddle_has_rsqrt_estimate", target.is_some_and(machine::has_rsqrt_estimate)),
    ] {
        module.replace_calls(question, |_, call| Some(call.ty().int(answer.into())));
    }
}

/// Each function then asks each question once, at its start, or has the answer as a constant.
pub fn bind_to_variant(module: &Module, variant: &Variant, sub_group_size: u32) {
    let unit = Unit::of(module);
    for &(name, query) in QUERIES {
        let Some(function) = unit.function(name) else { continue };
        make_pure(unit, function);
        let mut answers = FxHashMap::default();
        for call in function.calls() {
            let arguments: Vec<_> = call.arguments().collect();
            let dimension = arguments.first().map_or(Some(0), |argument| argument.as_signed());
            let Some(dimension @ 0..3) = dimension else { continue };
            let caller = call.enclosing_function();
            let answer = answers.entry((caller, dimension)).or_insert_with(|| {
                let range = range_of(query, dimension as usize, variant, sub_group_size.into());
                if range.end - range.start == 1 {
                    return call.ty().int(range.start as i64);
                }
                let answer = Builder::at_start_of(unit, caller).call_function(function, &arguments);
                unit.set_result_range(answer, range);
                answer
            });
            call.replace_uses(*answer);
        }
    }
}

fn make_pure<'m>(unit: Unit<'m>, function: Value<'m>) {
    function.remove_attribute(None, "convergent");
    unit.make_pure(function);
    unit.add_attribute(function, None, "speculatable", 0);
}

fn range_of(query: Query, dimension: usize, variant: &Variant, sub_group_size: u64) -> Range<u64> {
    let local_size = variant.local_size.map(|sizes| u64::from(sizes[dimension]));
    let ids = if variant.narrow_ids { NARROW_ID_LIMIT } else { u64::MAX };
    let most_groups = ids / local_size.unwrap_or(1);
    match query {
        Query::GlobalId => 0..ids,
        Query::LocalId => 0..local_size.unwrap_or(MAX_GROUP_ITEMS),
        Query::GroupId => 0..most_groups,
        Query::GlobalSize => 1..ids.saturating_add(1),
        Query::LocalSize => local_size.map_or(1..MAX_GROUP_ITEMS + 1, |size| size..size + 1),
        Query::GroupCount => 1..most_groups.saturating_add(1),
        Query::GlobalOffset if variant.zero_offset => 0..1,
        Query::GlobalOffset => 0..ids,
        Query::Dimensions => 1..4,
        Query::Launch => 1..u64::MAX,
        Query::SubGroupLane => 0..sub_group_size,
        Query::SubGroupId => 0..variant.most_group_items().div_ceil(sub_group_size),
    }
}

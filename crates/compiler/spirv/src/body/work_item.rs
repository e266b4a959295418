//! Built-in variables, which say where a work-item stands.

use heddle_ir::{Access, Type, Value, Values};
use rspirv::spirv::BuiltIn;

use super::Body;
use crate::error::{Result, refuse};
use crate::mangle::Sign;

/// Those of this type have a function that takes a dimension.
const SIZES: Type = Type::I64.with_lanes(3);
const MASK: Type = Type::I32.with_lanes(4);

fn function_and_type(which: BuiltIn) -> Result<(&'static str, Type)> {
    Ok(match which {
        BuiltIn::GlobalInvocationId => ("get_global_id", SIZES),
        BuiltIn::GlobalSize => ("get_global_size", SIZES),
        BuiltIn::GlobalOffset => ("get_global_offset", SIZES),
        BuiltIn::LocalInvocationId => ("get_local_id", SIZES),
        BuiltIn::WorkgroupId => ("get_group_id", SIZES),
        BuiltIn::WorkgroupSize => ("get_local_size", SIZES),
        BuiltIn::EnqueuedWorkgroupSize => ("get_enqueued_local_size", SIZES),
        BuiltIn::NumWorkgroups => ("get_num_groups", SIZES),
        BuiltIn::GlobalLinearId => ("get_global_linear_id", Type::I64),
        BuiltIn::LocalInvocationIndex => ("get_local_linear_id", Type::I64),
        BuiltIn::WorkDim => ("get_work_dim", Type::I32),
        BuiltIn::SubgroupSize => ("get_sub_group_size", Type::I32),
        BuiltIn::SubgroupMaxSize => ("get_max_sub_group_size", Type::I32),
        BuiltIn::NumSubgroups => ("get_num_sub_groups", Type::I32),
        BuiltIn::NumEnqueuedSubgroups => ("get_enqueued_num_sub_groups", Type::I32),
        BuiltIn::SubgroupId => ("get_sub_group_id", Type::I32),
        BuiltIn::SubgroupLocalInvocationId => ("get_sub_group_local_id", Type::I32),
        BuiltIn::SubgroupEqMask => ("get_sub_group_eq_mask", MASK),
        BuiltIn::SubgroupGeMask => ("get_sub_group_ge_mask", MASK),
        BuiltIn::SubgroupGtMask => ("get_sub_group_gt_mask", MASK),
        BuiltIn::SubgroupLeMask => ("get_sub_group_le_mask", MASK),
        BuiltIn::SubgroupLtMask => ("get_sub_group_lt_mask", MASK),
        _ => refuse!("the built-in {which:?} is not supported"),
    })
}

pub fn type_of(which: BuiltIn) -> Result<Type> {
    Ok(function_and_type(which)?.1)
}

impl Body<'_, '_> {
    pub(super) fn built_in(&mut self, which: BuiltIn) -> Result<Value> {
        let (name, ty) = function_and_type(which)?;
        if ty != SIZES {
            return Ok(self.call_pure(name, &[], ty));
        }
        let ask = |dimension| {
            let dimension = self.b.int(Type::I32, dimension);
            self.call_pure(name, &[self.number(dimension, Sign::Unsigned)], Type::I64)
        };
        let sizes: Values = (0..3).map(ask).collect();
        Ok(self.b.build(&sizes))
    }

    /// A private copy, for code that reaches the variable through a pointer.
    pub(super) fn built_in_address(&mut self, which: BuiltIn) -> Result<Value> {
        self.module.budget.spend_instructions(8)?;
        let value = self.built_in(which)?;
        let size = self.b.ty(value).bytes().next_power_of_two();
        let copy = self.new_slot(size.into(), size);
        self.b.store(copy, value, Access::aligned(size));
        Ok(copy)
    }
}

//! What a work-item asks of its machine. Portable code calls the builtins for that, as OpenCL C does.

use heddle_ir::{InstData, Op, Query};

use super::function::Emitter;
use super::{EmitError, Form};
use crate::handle::{Opcode::LLVMZExt, Value, space};
use crate::program::PRINT;

/// `CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE`.
const ALL_MEMORY: i64 = 3;

impl<'m> Emitter<'_, '_, 'm> {
    pub(super) fn work_item_operation(&self, inst: &InstData) -> Result<Value<'m>, EmitError> {
        let (unit, int) = (self.b.unit, self.b.unit.int(32));
        let (name, returned, args) = match inst.op {
            _ if self.form != Form::Portable => return Err(self.refuse(&inst.op)),
            Op::Query(Query::Dimensions, _) => ("_Z12get_work_dimv", int, Vec::new()),
            Op::Query(query, dimension) if let Some(name) = builtin_for(query) => {
                (name, unit.int(64), vec![int.int(dimension.into())])
            }
            Op::Barrier => ("_Z7barrierj", unit.void(), vec![int.int(ALL_MEMORY)]),
            Op::Print => {
                let [format, values] = self.args(inst);
                let format = self.b.cast_space(format, unit.pointer_into(space::CONSTANT));
                (PRINT, int, vec![format, self.b.cast_space(values, unit.pointer())])
            }
            _ => return Err(self.refuse(&inst.op)),
        };
        let params: Vec<_> = args.iter().map(|arg| arg.ty()).collect();
        let builtin = unit.declare(name, returned.function(&params));
        let result = self.b.call(returned.function(&params), builtin, &args).match_callee();
        if let Op::Query(..) = inst.op {
            unit.make_pure(builtin);
            return Ok(self.b.resize(LLVMZExt, result, 64));
        }
        Ok(result)
    }
}

fn builtin_for(query: Query) -> Option<&'static str> {
    Some(match query {
        Query::GlobalId => "_Z13get_global_idj",
        Query::LocalId => "_Z12get_local_idj",
        Query::GroupId => "_Z12get_group_idj",
        Query::GlobalSize => "_Z15get_global_sizej",
        Query::LocalSize => "_Z14get_local_sizej",
        Query::GroupCount => "_Z14get_num_groupsj",
        Query::GlobalOffset => "_Z17get_global_offsetj",
        _ => return None,
    })
}

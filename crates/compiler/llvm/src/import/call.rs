//! Calls, among them those by which the builtins reach the IR's work-item operations.

use heddle_ir::{Binary, Collective, Op, Query, Symbol, Unary, Values};

use super::function::Importer;
use super::{Result, unsupported};
use crate::handle::{Value, ValueKind::*};

impl<'m> Importer<'_, 'm> {
    pub(super) fn call(&mut self, call: Value<'m>) -> Result<Values> {
        if let Some(name) = call.called_intrinsic() {
            return self.intrinsic(name, call);
        }
        let callee = call.callee();
        let op = match callee.kind() {
            LLVMInlineAsmValueKind => return Err(unsupported!("inline assembly")),
            LLVMFunctionValueKind => self.direct_call(call)?,
            _ => Op::CallIndirect,
        };
        let args = match op {
            Op::Query(..) => Values::new(),
            Op::Collective(Collective::Reduce(..)) => {
                self.all_values(call.arguments().step_by(2))?
            }
            Op::CallIndirect => self.all_values([callee].into_iter().chain(call.arguments()))?,
            _ => self.all_values(call.arguments())?,
        };
        let types = self.types_of(call)?;
        Ok(self.b.results(op, &args, &types))
    }

    fn direct_call(&mut self, call: Value<'m>) -> Result<Op> {
        let callee = call.callee();
        let name = callee.name();
        if let Some(op) = name.strip_prefix("__heddle_").and_then(|name| machine_op(name, call)) {
            return Ok(op);
        }
        let matches = call.called_signature() == callee.symbol_type()
            && call.arguments().count() == callee.params().count();
        match self.symbols.symbol(callee)? {
            Symbol::Function(function) if matches => Ok(Op::Call(function)),
            _ => Err(unsupported!("a call of `{name}` that does not match its definition")),
        }
    }
}

fn machine_op(name: &str, call: Value) -> Option<Op> {
    let query = match name {
        "barrier" => return Some(Op::Barrier),
        "estimate_rsqrt" => return Some(Op::Unary(Unary::EstimateRsqrt)),
        "print" => return Some(Op::Print),
        "dimensions" => return Some(Op::Query(Query::Dimensions, 0)),
        "launch" => return Some(Op::Query(Query::Launch, 0)),
        "sub_group_lane" => return Some(Op::Query(Query::SubGroupLane, 0)),
        "sub_group_id" => return Some(Op::Query(Query::SubGroupId, 0)),
        _ if let Some(name) = name.strip_prefix("sub_group_") => {
            return collective(name, call).map(Op::Collective);
        }
        "global_id" => Query::GlobalId,
        "local_id" => Query::LocalId,
        "group_id" => Query::GroupId,
        "global_size" => Query::GlobalSize,
        "local_size" => Query::LocalSize,
        "group_count" => Query::GroupCount,
        "global_offset" => Query::GlobalOffset,
        _ => return None,
    };
    let dimension =
        call.arguments().next()?.as_signed().filter(|number| (0..3).contains(number))?;
    Some(Op::Query(query, dimension as u8))
}

/// `name` is a kind, its operation if it has one, and any suffix that tells types apart.
fn collective(name: &str, call: Value) -> Option<Collective> {
    let mut words = name.split('_');
    Some(match words.next()? {
        "shuffle" => Collective::Shuffle,
        "ballot" => Collective::Ballot,
        "barrier" => Collective::Barrier,
        "scan" => Collective::Scan(Binary::from_name(words.next()?)?),
        "reduce" => {
            let cluster = call.arguments().nth(1)?.as_signed()?.min(Collective::WHOLE.into());
            let cluster = u8::try_from(cluster).ok().filter(|size| size.is_power_of_two())?;
            Collective::Reduce(Binary::from_name(words.next()?)?, cluster)
        }
        _ => return None,
    })
}

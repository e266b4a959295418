//! Tells loops that may wait for another work-item from those that only retry an exchange.

use heddle_ir::{
    Binary, Block, Cast, Cfg, Compare, Definition, Function, FunctionId, Inst, InstData, Loops,
    Module, Op, Space, Terminator, Value,
};
use rustc_hash::FxHashSet;

use crate::nested::{Arms, LoopParts, has_barrier, insts_within};
use crate::team::is_exclusive;

/// Whether a kernel, as a graph, may keep reading what another thread is to write: it has a volatile
/// or atomic read of global memory in a loop, or in a function that it calls.
pub fn may_poll(module: &Module, kernel: FunctionId) -> bool {
    let polls = |function: &Function, block: Block| {
        function[block].insts.iter().map(|&inst| &function[inst]).any(|data| {
            data.op.access().is_some_and(|access| !access.is_plain())
                && !data.results.is_empty()
                && !is_exclusive(function.ty(data.args[0]))
        })
    };
    module.functions.iter().any(|(id, function)| {
        let mut polling =
            function.layout.iter().filter(|&&block| polls(function, block)).peekable();
        polling.peek().is_some()
            && (id != kernel
                || Loops::new(&Cfg::new(function))
                    .is_none_or(|loops| polling.any(|&block| loops.around(block).next().is_some())))
    })
}

/// Old code for GPUs uses `volatile` in place of barriers. A load does not count if an exchange
/// checks it, or if it is of global memory.
pub fn may_count_on_lock_step(function: &Function) -> bool {
    let insts = Vec::from_iter(function.all_insts().into_iter().map(|inst| &function[inst]));
    let exchanges = insts.iter().filter(|data| matches!(data.op, Op::CompareExchange(_)));
    let checked: FxHashSet<Value> = exchanges.map(|data| data.args[0]).collect();
    insts.iter().any(|data| match (&data.op, &data.args[..]) {
        (Op::Load(access), &[pointer]) => {
            access.volatile && is_exclusive(function.ty(pointer)) && !checked.contains(&pointer)
        }
        (Op::Store(access), _) => access.volatile,
        _ => false,
    })
}

/// Whether `inst` is a loop that could spin on a lock. In lock step, the lane that holds the lock
/// would wait for the others to leave the loop before it could release it.
pub fn may_wait(function: &Function, inst: Inst) -> bool {
    matches!(function[inst].op, Op::Loop(_)) && !has_barrier(function, inst) && {
        let parts = LoopParts::of(function, inst);
        !watched(function, &parts).is_empty() && !retries(function, &parts)
    }
}

/// The accesses within the loop that its condition depends on, and that are volatile or atomic, or
/// that a fence renews.
pub fn watched(function: &Function, parts: &LoopParts) -> Vec<Inst> {
    let inner: FxHashSet<Inst> = insts_within(function, parts.body).into_iter().collect();
    let has_fence = inner.iter().any(|&inst| matches!(function[inst].op, Op::Fence(_)));
    let (mut pending, mut seen) = (vec![parts.again], FxHashSet::default());
    let mut found = Vec::new();
    let is_private = |data: &InstData| function.ty(data.args[0]).space() == Some(Space::Private);
    let stores = inner.iter().map(|&it| &function[it]).filter(|it| matches!(it.op, Op::Store(_)));
    let mut kept = Vec::from_iter(stores.filter(|it| is_private(it)).map(|it| it.args[1]));
    while let Some(value) = pending.pop() {
        match function.definition(value) {
            _ if !seen.insert(value) => {}
            Definition::Result(inst, index) if inner.contains(&inst) => {
                let data = &function[inst];
                if data.op.access().is_some_and(|access| has_fence || !access.is_plain()) {
                    found.push(inst);
                }
                if matches!(data.op, Op::Load(_)) && is_private(data) {
                    pending.append(&mut kept);
                }
                pending.extend(&data.args);
                for block in data.op.blocks() {
                    match &function[block].terminator {
                        Terminator::Yield(values) => pending.push(values[index as usize]),
                        repeat => pending.extend(repeat.operands()),
                    }
                }
            }
            Definition::Param(block, index) if block == parts.body => {
                pending.push(parts.next[index as usize]);
            }
            _ => {}
        }
    }
    found
}

/// Whether the loop goes round only after a failed exchange that expected what it had just seen.
/// Such a loop is lock-free: an exchange fails only because another has succeeded.
pub fn retries(function: &Function, parts: &LoopParts) -> bool {
    let inner: Vec<&InstData> =
        insts_within(function, parts.body).into_iter().map(|it| &function[it]).collect();
    let mut exchanges = inner.iter().filter(|inst| matches!(inst.op, Op::CompareExchange(_)));
    exchanges.any(|exchange| {
        let expected = bits_of(function, exchange.args[1]);
        let carried = parts.params.iter().position(|&param| param == expected);
        let seen = carried.map_or(expected, |index| bits_of(function, parts.next[index]));
        let is_sighting = |inst: &&InstData| {
            inst.op.access().is_some()
                && inst.args[0] == exchange.args[0]
                && inst.results.first() == Some(&seen)
        };
        inner.iter().any(is_sighting) && implies_failure(function, parts.again, exchange)
    })
}

/// The value whose bits `value` has wherever it is defined.
fn bits_of(function: &Function, value: Value) -> Value {
    let Definition::Result(inst, index) = function.definition(value) else { return value };
    match function[inst].op {
        Op::Cast(Cast::Bits) => bits_of(function, function[inst].args[0]),
        Op::If { .. } => match Arms::of(function, inst).yields.map(|values| values[index as usize])
        {
            [only, other] | [other, only] if function.is_undefined(other) => {
                bits_of(function, only)
            }
            _ => value,
        },
        _ => value,
    }
}

/// Whether `condition` holds only where `exchange` has failed.
fn implies_failure(function: &Function, condition: Value, exchange: &InstData) -> bool {
    let Definition::Result(inst, index) = function.definition(condition) else {
        return function.as_bits(condition) == Some(0);
    };
    let data = &function[inst];
    let implies = |value: &Value| implies_failure(function, *value, exchange);
    let compares_outcome = |test: &InstData| {
        let [old, expected] =
            [exchange.results[0], exchange.args[1]].map(|it| bits_of(function, it));
        let operands = [0, 1].map(|side| bits_of(function, test.args[side]));
        operands == [old, expected] || operands == [expected, old]
    };
    let is_success = |value: Value| {
        value == exchange.results[1]
            || function.producer(value).is_some_and(|test| {
                matches!(test.op, Op::Compare(Compare::Eq | Compare::Float { equal: true, .. }))
                    && compares_outcome(test)
            })
    };
    match data.op {
        Op::Compare(Compare::Ne | Compare::Float { equal: false, .. }) => compares_outcome(data),
        Op::Binary(Binary::Xor) => {
            function.as_bits(data.args[1]) == Some(1)
                && alternatives(function, data.args[0]).into_iter().any(is_success)
        }
        Op::Binary(Binary::And) => data.args.iter().any(implies),
        Op::Select => implies(&data.args[2]) && data.args[..2].iter().any(implies),
        Op::If { .. } => {
            Arms::of(function, inst).yields.iter().all(|values| implies(&values[index as usize]))
        }
        _ => false,
    }
}

/// Some conditions of which each makes `condition` hold.
fn alternatives(function: &Function, condition: Value) -> Vec<Value> {
    const MOST: usize = 16;
    let mut found = vec![condition];
    for index in 0..MOST {
        let Some(data) = found.get(index).and_then(|&it| function.producer(it)) else { continue };
        match (&data.op, &data.args[..]) {
            (Op::Binary(Binary::Or), &[a, b]) => found.extend([a, b]),
            (Op::Select, &[a, yes, b]) if function.as_bits(yes) == Some(1) => found.extend([a, b]),
            _ => {}
        }
    }
    found
}

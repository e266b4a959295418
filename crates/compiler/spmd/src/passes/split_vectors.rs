//! Splits the kernel's own short vectors into scalars, so that each component gets a register of
//! work-items. Afterwards, vectors remain only around calls, held by `Build` and read by `Extract`.

use heddle_ir::{
    Access, Binary, Block, Builder, Cast, Compare, Function, Inst, InstData, Op, Terminator, Type,
    Value, Values,
};

use crate::rewrite::{Renames, one};

pub fn split_vectors(function: &mut Function, block: Block) {
    Renames::default().rewrite(function, block, &mut split_signature);
    Renames::default().rewrite(function, block, &mut split_operation);
}

fn lanes_of(b: &mut Builder, value: Value) -> Vec<Value> {
    (0..b.ty(value).lanes()).map(|lane| b.extract(value, lane)).collect()
}

fn flatten(b: &mut Builder, values: &[Value]) -> Values {
    values.iter().flat_map(|&value| lanes_of(b, value)).collect()
}

/// Gives scalars from `add` to stand for `values`. Each vector is now built from its scalars.
fn regather(
    b: &mut Builder,
    values: &[Value],
    mut add: impl FnMut(&mut Function, Type) -> Value,
) -> Values {
    let mut scalars = Values::new();
    for &value in values {
        let ty = b.ty(value);
        if ty.is_vector() {
            let lanes: Vec<_> = (0..ty.lanes()).map(|_| add(b.function, ty.element())).collect();
            let build = b.inst(Op::Build, &lanes, &[]);
            b.function.set_results(build, one(value));
            scalars.extend(lanes);
        } else {
            scalars.push(value);
        }
    }
    scalars
}

/// Makes an `If` or a `Loop` pass only scalars.
fn split_signature(b: &mut Builder, inst: Inst) -> Option<Values> {
    let data = b.function[inst].clone();
    data.op.blocks().next()?;
    for block in data.op.blocks() {
        let inner = &mut Builder { function: b.function, block, location: b.location };
        let insts = std::mem::take(&mut inner.function[block].insts);
        let params = inner.function[block].params.clone();
        let params = regather(inner, &params, |function, ty| function.add_param(block, ty));
        inner.function.set_params(block, params);
        inner.function[block].insts.extend(insts);
        let terminator = match inner.function[block].terminator.clone() {
            Terminator::Repeat { again, next, results } => Terminator::Repeat {
                again,
                next: flatten(inner, &next),
                results: flatten(inner, &results),
            },
            yields => Terminator::Yield(flatten(inner, &yields.operands().collect::<Values>())),
        };
        inner.terminate(terminator);
    }
    b.function[inst].args = flatten(b, &data.args);
    b.function[b.block].insts.push(inst);
    let results = regather(b, &data.results, |function, ty| function.add_result(inst, ty));
    b.function.set_results(inst, results);
    Some(data.results)
}

fn split_operation(b: &mut Builder, inst: Inst) -> Option<Values> {
    let data = b.function[inst].clone();
    if !data.args.iter().chain(&data.results).any(|&value| b.ty(value).is_vector()) {
        return None;
    }
    let lanes = match data.op {
        Op::Build | Op::Call(_) | Op::CallIndirect => return None,
        Op::Store(access) => {
            store(b, data.args[0], data.args[1], access);
            return Some(Values::new());
        }
        _ => result_lanes(b, &data),
    };
    Some(one(b.build(&lanes)))
}

fn result_lanes(b: &mut Builder, data: &InstData) -> Vec<Value> {
    let ty = b.ty(data.results[0]);
    let is_index = |b: &mut Builder, lane: usize| {
        b.compare_with(Compare::Eq, data.args[data.args.len() - 1], lane as i64)
    };
    match data.op {
        Op::Load(access) => load(b, ty, data.args[0], access),
        Op::Splat => vec![data.args[0]; ty.lanes.into()],
        Op::Extract => {
            let lanes = lanes_of(b, data.args[0]).into_iter().enumerate();
            let undefined = b.function.undefined(ty);
            vec![lanes.fold(undefined, |others, (lane, value)| {
                let is_wanted = is_index(b, lane);
                b.select(is_wanted, value, others)
            })]
        }
        Op::Insert => (lanes_of(b, data.args[0]).into_iter().enumerate())
            .map(|(lane, old)| {
                let is_replaced = is_index(b, lane);
                b.select(is_replaced, data.args[1], old)
            })
            .collect(),
        Op::Shuffle(ref picks) => {
            let both = flatten(b, &data.args);
            picks.iter().map(|&pick| both[usize::from(pick)]).collect()
        }
        Op::Reduce(op) => {
            let lanes = lanes_of(b, data.args[0]).into_iter();
            lanes.reduce(|left, right| b.binary(op, left, right)).into_iter().collect()
        }
        Op::Cast(Cast::Bits) => {
            let lanes = lanes_of(b, data.args[0]);
            reinterpret(b, &lanes, ty)
        }
        _ => (0..ty.lanes())
            .map(|lane| {
                let args: Values = data.args.iter().map(|&arg| b.extract(arg, lane)).collect();
                b.flagged(data.op.clone(), &args, ty.element(), data.flags)
            })
            .collect(),
    }
}

/// The access to the bytes at `offset` from the start of `whole`.
pub fn part_of(whole: Access, offset: u32) -> Access {
    Access { align: 1 << (whole.align | offset).trailing_zeros(), ..whole }
}

fn load(b: &mut Builder, ty: Type, pointer: Value, access: Access) -> Vec<Value> {
    if !ty.element_bits().is_multiple_of(8) {
        let packed = b.load(Type::int(ty.bits()), pointer, access);
        return reinterpret(b, &[packed], ty);
    }
    let offsets = (0..ty.bytes()).step_by(ty.element().bytes() as usize);
    offsets
        .map(|offset| {
            let address = b.ptr_offset(pointer, offset.into());
            b.load(ty.element(), address, part_of(access, offset))
        })
        .collect()
}

fn store(b: &mut Builder, pointer: Value, vector: Value, access: Access) {
    let (ty, mut lanes) = (b.ty(vector), lanes_of(b, vector));
    if !ty.element_bits().is_multiple_of(8) {
        lanes = reinterpret(b, &lanes, Type::int(ty.bits()));
    }
    for (offset, lane) in (0..).step_by(ty.element().bytes() as usize).zip(lanes) {
        let address = b.ptr_offset(pointer, i64::from(offset));
        b.store(address, lane, part_of(access, offset));
    }
}

/// The lanes of the `ty` that has the same bits as `parts` laid end to end.
pub fn reinterpret(b: &mut Builder, parts: &[Value], ty: Type) -> Vec<Value> {
    let mut placed = Vec::new();
    let mut end = 0;
    for &part in parts {
        placed.push((end, part));
        end += b.ty(part).bits();
    }
    let starts = (0..ty.bits()).step_by(ty.element_bits() as usize);
    starts.map(|start| read_bits(b, &placed, start, ty.element())).collect()
}

/// The scalar of type `ty` at bit `start`, out of scalars that are each placed at a bit.
pub fn read_bits(b: &mut Builder, placed: &[(u32, Value)], start: u32, ty: Type) -> Value {
    let whole = Type::int(ty.bits());
    let mut bits = b.int(whole, 0);
    for &(at, part) in placed {
        let part_bits = b.ty(part).bits();
        if at < start + ty.bits() && start < at + part_bits {
            // A part that is only padding must not spoil its neighbours.
            let part = if b.function.is_undefined(part) { b.int(b.ty(part), 0) } else { part };
            let part = b.cast(Cast::Bits, part, Type::int(part_bits));
            let lowered = b.binary_with(Binary::LShr, part, start.saturating_sub(at).into());
            let resized = b.resize(Cast::ZExt, lowered, whole);
            let raised = b.binary_with(Binary::Shl, resized, at.saturating_sub(start).into());
            bits = b.binary(Binary::Or, bits, raised);
        }
    }
    b.cast(Cast::Bits, bits, ty)
}

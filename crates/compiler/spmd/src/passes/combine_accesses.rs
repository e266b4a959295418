//! Merges a work-item's accesses to neighbouring bytes, where its neighbours' bytes are elsewhere.
//!
//! The fields of a struct or the components of a `float4` then cost one access a work-item and a
//! few shuffles, instead of a gather or a scatter each.

use heddle_ir::{Access, Block, Builder, Function, Inst, Op, Type, Value, Values};
use rustc_hash::FxHashMap;

use super::split_vectors::{read_bits, reinterpret};
use crate::analysis::address::{Address, Base};
use crate::analysis::effects::Effects;
use crate::analysis::stride::Shapes;
use crate::nested::insts_within;
use crate::rewrite::{Renames, one};

/// What one half of an AVX register holds, and what its shuffles work within.
const MAX_BYTES: i64 = 16;
/// Bounds the work for each write in a long block.
const MAX_OPEN_RUNS: usize = 64;

pub fn combine_accesses(
    function: &mut Function,
    body: Block,
    shapes: &Shapes,
    effects: &Effects,
    small_buffers: bool,
) {
    let nested =
        insts_within(function, body).into_iter().flat_map(|inst| function[inst].op.blocks());
    let mut finder =
        Finder { function, shapes, effects, small_buffers, open: Vec::new(), bundles: Vec::new() };
    nested.chain([body]).for_each(|block| finder.scan(block));
    let mut bundles = finder.bundles;
    let mut bundle_of = FxHashMap::default();
    for (index, bundle) in bundles.iter().enumerate() {
        bundle_of.extend(bundle.members.iter().map(|member| (member.inst, index)));
    }
    Renames::default().rewrite(function, body, &mut |b, inst| {
        Some(bundles[*bundle_of.get(&inst)?].replace(b, inst))
    });
}

#[derive(Clone, Copy)]
struct Member {
    inst: Inst,
    offset: i64,
    bytes: i64,
}

/// Loads or stores from one base, with no access between them that could overlap one.
struct Run {
    base: Base,
    access: Access,
    is_store: bool,
    members: Vec<Member>,
}

struct Finder<'a> {
    function: &'a Function,
    shapes: &'a Shapes,
    effects: &'a Effects,
    small_buffers: bool,
    open: Vec<Run>,
    bundles: Vec<Bundle>,
}

impl Finder<'_> {
    fn scan(&mut self, block: Block) {
        for &inst in &self.function[block].insts {
            let effect = self.effects.of_inst(self.function, inst);
            if !effect.reads {
                continue;
            }
            let class =
                self.function[inst].op.access().filter(|it| it.is_plain()).and_then(|it| it.class);
            let new = self.run_of(inst);
            let continues = |run: &Run| {
                new.as_ref().is_some_and(|new| {
                    let member = new.members[0];
                    let overlaps = |old: &Member| {
                        old.offset < member.offset + member.bytes
                            && member.offset < old.offset + old.bytes
                    };
                    run.base == new.base
                        && run.is_store == new.is_store
                        && !(run.is_store && run.members.iter().any(overlaps))
                })
            };
            let conflicts = |run: &Run| {
                let may_overlap = class.zip(run.access.class).is_none_or(|(a, b)| a == b);
                may_overlap && (effect.writes || run.is_store) && !continues(run)
            };
            let is_full = self.open.len() >= MAX_OPEN_RUNS;
            let closed: Vec<Run> =
                self.open.extract_if(.., |run| is_full || conflicts(run)).collect();
            closed.into_iter().for_each(|run| self.close(run));
            match self.open.iter().position(continues) {
                Some(index) => {
                    self.open[index].members.extend(new.into_iter().flat_map(|it| it.members))
                }
                None => self.open.extend(new),
            }
        }
        std::mem::take(&mut self.open).into_iter().for_each(|run| self.close(run));
    }

    fn run_of(&self, inst: Inst) -> Option<Run> {
        let data = &self.function[inst];
        let (Op::Load(access) | Op::Store(access)) = data.op else { return None };
        let ty = self.function.ty(*data.args.get(1).or(data.results.first())?);
        let bytes = i64::from(ty.bytes());
        let is_dense =
            self.shapes.stride(data.args[0]).is_some_and(|it| it == 0 || it.abs() == bytes);
        let is_word =
            matches!(ty.bits(), 8 | 16 | 32 | 64) && ty.space().is_none() && !ty.is_vector();
        let Address { base, offset } = Address::of(self.function, data.args[0], self.small_buffers);
        (access.is_plain() && is_word && !is_dense && offset.unsigned_abs() < 1 << 30).then(|| {
            Run {
                base,
                access,
                is_store: data.results.is_empty(),
                members: vec![Member { inst, offset, bytes }],
            }
        })
    }

    fn close(&mut self, run: Run) {
        let mut by_offset: Vec<usize> = (0..run.members.len()).collect();
        by_offset.sort_by_key(|&index| run.members[index].offset);
        let mut rest = &by_offset[..];
        while let Some(&first) = rest.first() {
            let start = run.members[first].offset;
            let (mut end, mut best) = (start, None);
            for (count, member) in (1..).zip(rest.iter().map(|&index| run.members[index])) {
                // A load may take the bytes between its members. A store must leave them alone.
                if member.offset + member.bytes > start + MAX_BYTES
                    || (run.is_store && member.offset != end)
                {
                    break;
                }
                end = end.max(member.offset + member.bytes);
                let widest = rest[..count].iter().map(|&index| run.members[index].bytes).max();
                best = carrier(end - start, widest)
                    .filter(|_| count > 1)
                    .map(|ty| (count, ty))
                    .or(best);
            }
            let Some((count, ty)) = best else {
                rest = &rest[1..];
                continue;
            };
            let mut indices = rest[..count].to_vec();
            indices.sort_unstable();
            let members = indices.into_iter().map(|index| run.members[index]).collect();
            let access = Access { align: 1, ..run.access };
            self.bundles.push(Bundle { members, start, ty, access, words: Vec::new() });
            rest = &rest[count..];
        }
    }
}

/// The type that moves `bytes` at once, for members of at most `widest` bytes.
fn carrier(bytes: i64, widest: Option<i64>) -> Option<Type> {
    match (bytes, widest?) {
        (2 | 4 | 8, _) => Some(Type::int(8 * bytes as u32)),
        (16, 8) => Some(Type::I64.with_lanes(2)),
        (12 | 16, _) => Some(Type::I32.with_lanes(bytes as u32 / 4)),
        (3, 1) | (6, 2) => Some(Type::int(8 * bytes as u32 / 3).with_lanes(3)),
        _ => None,
    }
}

/// Accesses that become one: a load in place of the first, or a store in place of the last.
struct Bundle {
    /// In program order.
    members: Vec<Member>,
    start: i64,
    ty: Type,
    access: Access,
    /// The bits loaded, or to be stored, each with its position.
    words: Vec<(u32, Value)>,
}

impl Bundle {
    fn replace(&mut self, b: &mut Builder, inst: Inst) -> Values {
        let data = b.function[inst].clone();
        let index =
            self.members.iter().position(|member| member.inst == inst).expect("it is a member");
        let offset = self.members[index].offset - self.start;
        let position = 8 * offset as u32;
        if let Some(&value) = data.args.get(1) {
            self.words.push((position, value));
            if index + 1 == self.members.len() {
                self.words.sort_unstable_by_key(|&(position, _)| position);
                let parts: Vec<_> = self.words.iter().map(|&(_, value)| value).collect();
                let lanes = reinterpret(b, &parts, self.ty);
                let (address, whole) = (b.ptr_offset(data.args[0], -offset), b.build(&lanes));
                b.store(address, whole, self.access);
            }
            return Values::new();
        }
        if index == 0 {
            let address = b.ptr_offset(data.args[0], -offset);
            let whole = b.load(self.ty, address, self.access);
            let lanes = 0..self.ty.lanes();
            self.words =
                lanes.map(|lane| (lane * self.ty.element_bits(), b.extract(whole, lane))).collect();
        }
        one(read_bits(b, &self.words, position, b.ty(data.results[0])))
    }
}

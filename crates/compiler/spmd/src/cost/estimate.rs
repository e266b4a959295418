//! Estimates the cycles that one run of a section takes, on a core of about four operations a cycle.

use heddle_abi::Target;
use heddle_ir::{
    Binary, Block, Cast, Function, Hint, Inst, InstData, Op, Space, Terminator, Type, Unary, Value,
};
use rustc_hash::FxHashMap;

use super::{Form, MAX_SHUFFLED_STRIDE, NEAR_BYTES, prefers_gather_instruction};
use crate::analysis::address::{Address, Base};
use crate::analysis::dependence::Dependence;
use crate::analysis::rounds::independent_rounds;
use crate::analysis::stride::{Certainty, Shape, Shapes};
use crate::analysis::table::Lookup;
use crate::nested::{Arms, LoopParts, insts_within};
use crate::team::is_exclusive;

/// The rounds that a loop is assumed to run.
const ROUNDS: f64 = 16.0;
/// How much longer a divergent loop is assumed to run for each doubling of its lanes. One that
/// searches, and so has a second way out, varies twice as much. Mask registers make up for half of it.
const IMBALANCE: f64 = 0.2;
/// The average cost of a branch on data, which is often mispredicted.
const DATA_BRANCH: f64 = 3.0;
/// The operations that a core can have in flight. By that much, one run of a body overlaps the next.
const WINDOW: f64 = 100.0;
/// What a value that goes round a loop through the stack waits for its store and its load.
const SPILL_LATENCY: f64 = 9.0;
/// Bounds the search for a loop's slowest recurrence.
const MAX_RECURRENCES: usize = 16;

pub struct Estimate {
    pub cycles: f64,
    /// The operations in the code, however often each runs.
    pub size: f64,
    /// Those of them that go to memory for each lane or register, and that a mask would slow.
    pub accesses: f64,
    /// The loop's body, or else the section's, whose own code takes the most time.
    pub hottest: Block,
    /// The varying values that go round the hottest loop.
    pub carried: u32,
    /// How many runs of the hottest body would fit in the time that one waits for its recurrence.
    pub slack: f64,
}

impl Estimate {
    pub fn new(
        function: &Function,
        body: Block,
        dependence: &Dependence,
        shapes: &Shapes,
        (target, form, width): (Target, Form, u32),
    ) -> Self {
        let mut walk = Walk {
            function,
            dependence,
            shapes,
            target,
            form,
            width: width.into(),
            spots: Vec::new(),
            size: 0.0,
            accesses: 0.0,
            mask: Mask::Full,
            recent: FxHashMap::default(),
        };
        let (own, nested) = walk.block(body, 1.0);
        let cycles = walk.run_time(body, own, 0.0, 1.0) + nested;
        let hottest = walk.spots.iter().max_by(|a, b| a.cycles.total_cmp(&b.cycles));
        let (hottest, slack) = hottest.map_or((body, 0.0), |spot| (spot.body, spot.slack));
        let params = function[hottest].params.iter();
        let carried = params.filter(|&&param| walk.is_in_vector(param)).count() as u32;
        Self { cycles, size: walk.size, accesses: walk.accesses, hottest, carried, slack }
    }
}

/// Which lanes run a piece of code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mask {
    Full,
    /// In most tiles, all or none.
    MostlyFull,
    Sparse,
}

/// The own code of a loop's body, or of the section's.
struct Spot {
    body: Block,
    cycles: f64,
    slack: f64,
}

struct Walk<'a> {
    function: &'a Function,
    dependence: &'a Dependence,
    shapes: &'a Shapes,
    target: Target,
    form: Form,
    width: f64,
    spots: Vec<Spot>,
    size: f64,
    accesses: f64,
    mask: Mask,
    /// The offset of the latest load and store from each base in this block, to tell which will be combined.
    recent: FxHashMap<(Base, bool), i64>,
}

impl Walk<'_> {
    /// The cycles of one run of `block`: outside its loops, and in them. It runs `weight` times.
    fn block(&mut self, block: Block, weight: f64) -> (f64, f64) {
        let (mut own, mut nested) = (0.0, 0.0);
        for &inst in &self.function[block].insts {
            match self.function[inst].op {
                Op::If { .. } => {
                    let arms = Arms::of(self.function, inst);
                    let is_masked = !self.shapes.is_uniform(arms.condition);
                    let is_on_data =
                        arms.hint == Hint::None && !self.dependence.is_uniform(arms.condition);
                    own += if is_on_data && !is_masked { DATA_BRANCH } else { 1.0 };
                    for (arm, rare) in arms.blocks.into_iter().zip([Hint::Unlikely, Hint::Likely]) {
                        let share = self.share(&arms, arm, rare, is_masked);
                        let (arm_own, arm_nested) = self.under(arms.condition, arm, weight * share);
                        (own, nested) = (own + share * arm_own, nested + share * arm_nested);
                    }
                }
                Op::Loop(_) => nested += self.whole_loop(inst, weight),
                _ => own += self.operations(&self.function[inst]) / 4.0,
            }
        }
        (own, nested)
    }

    /// How often an arm runs, for each time that its branch does.
    fn share(&self, arms: &Arms, arm: Block, rare: Hint, is_masked: bool) -> f64 {
        if arms.hint == rare {
            0.01
        } else if self.avoids_loop(arms.condition, arm) {
            // The loop runs if any lane wants it.
            1.0 - 0.9_f64.powf(self.width)
        } else if is_masked {
            1.0
        } else if self.dependence.is_uniform(arms.condition) {
            0.7
        } else {
            0.5
        }
    }

    /// [`Self::block`], for the lanes in which `condition` holds.
    fn under(&mut self, condition: Value, block: Block, weight: f64) -> (f64, f64) {
        let outer = (self.mask, std::mem::take(&mut self.recent));
        self.mask = self.mask.max(match self.is_nearly_uniform(condition) {
            true if self.shapes.is_uniform(condition) => Mask::Full,
            true => Mask::MostlyFull,
            false => Mask::Sparse,
        });
        let cycles = self.block(block, weight);
        (self.mask, self.recent) = outer;
        cycles
    }

    fn whole_loop(&mut self, inst: Inst, weight: f64) -> f64 {
        let parts = LoopParts::of(self.function, inst);
        let is_masked = !self.is_nearly_uniform(parts.again);
        let has_break =
            self.function.producer(parts.again).is_some_and(|it| matches!(it.op, Op::If { .. }));
        let imbalance = if has_break { 2.0 * IMBALANCE } else { IMBALANCE };
        let imbalance = if self.target.has_mask_registers() { imbalance / 2.0 } else { imbalance };
        let rounds = ROUNDS * if is_masked { 1.0 + imbalance * self.width.log2() } else { 1.0 };

        let (own, nested) = self.under(parts.again, parts.body, weight * rounds);
        let recurrences = parts.params.iter().zip(&parts.next).take(MAX_RECURRENCES);
        let latency = recurrences
            .map(|(&from, &to)| self.longest_path(parts.body, Some((from, to))))
            .fold(0.0, f64::max);
        let mut cycles = self.run_time(parts.body, own, latency, weight * rounds);
        if self.width == 1.0
            && let Some(bytes) = independent_rounds(self.function, &parts)
        {
            // Half the gain goes to the loop's set-up and its last few rounds.
            cycles /= f64::from(self.target.vector_bytes() / bytes.max(4) / 2).max(1.0);
        }
        let mispredicted_exit = if self.dependence.is_uniform(parts.again) { 0.0 } else { 15.0 };
        rounds * (cycles + nested) + mispredicted_exit
    }

    /// The cycles of one of `runs` runs of a body's own code, from its work and its recurrence.
    fn run_time(&mut self, body: Block, work: f64, recurrence: f64, runs: f64) -> f64 {
        const LOOP_OVERHEAD: f64 = 0.5;
        let hidden = 1.0 / (1.0 + (4.0 * work / WINDOW).powi(2));
        let mut latency = recurrence.max(self.longest_path(body, None) * (1.0 - hidden));
        let (carried, kept) = self.loop_registers(body);
        let spare = f64::from(self.target.vector_registers() - 3);
        // Variables that find no register go through the stack in each round.
        let homeless = (carried + kept - spare).max(0.0);
        if homeless > 0.0 {
            latency += SPILL_LATENCY * (carried + kept) / (spare + 3.0);
        }
        let (work, live) = (work + homeless, f64::from(self.typically_live(body)) + kept);
        let spilled = (1.0 - spare / live.max(1.0)).max(0.0);
        // Work and waiting overlap, but never perfectly.
        let cycles = (work * (1.0 + 0.7 * spilled) + LOOP_OVERHEAD).hypot(latency);
        self.spots.push(Spot { body, cycles: runs * cycles, slack: recurrence / work });
        cycles
    }

    /// The vector registers for a loop's variables, and for its mask and the results of the lanes
    /// that have left.
    fn loop_registers(&self, body: Block) -> (f64, f64) {
        let Terminator::Repeat { again, ref results, .. } = self.function[body].terminator else {
            return (0.0, 0.0);
        };
        let params = self.function[body].params.iter().filter(|&&it| self.is_in_vector(it));
        let carried: u32 = params.map(|&it| self.registers_of(it)).sum();
        let kept = if self.shapes.is_uniform(again) { 0 } else { 1 + results.len() };
        (carried.into(), kept as f64 * self.width * 4.0 / f64::from(self.target.vector_bytes()))
    }

    fn registers_of(&self, value: Value) -> u32 {
        (self.function.ty(value).bits() * self.width as u32)
            .div_ceil(8 * self.target.vector_bytes())
    }

    /// Whether `condition` tests a value that the work-item has just loaded, to avoid a loop in `arm`.
    /// A test of the value that a loop starts from is only that loop's own condition.
    fn avoids_loop(&self, condition: Value, arm: Block) -> bool {
        let is_loaded = |&arg: &Value| {
            !self.dependence.is_uniform(arg)
                && self.function.producer(arg).is_some_and(|it| matches!(it.op, Op::Load(_)))
        };
        let Some(test) = self.function.producer(condition) else { return false };
        let is_avoided = |&inst: &Inst| {
            let data = &self.function[inst];
            let is_own_test = test.args.iter().any(|it| is_loaded(it) && data.args.contains(it))
                && test.args.iter().any(|&it| self.function.is_literal(it));
            matches!(data.op, Op::Loop(_)) && !is_own_test
        };
        test.args.iter().any(is_loaded) && insts_within(self.function, arm).iter().any(is_avoided)
    }

    /// Whether neighbouring lanes seldom disagree, as on a comparison of their indices.
    fn is_nearly_uniform(&self, condition: Value) -> bool {
        self.shapes.is_uniform(condition)
            || self.function.producer(condition).is_some_and(|test| match test.op {
                Op::Compare(_) => test.args.iter().all(|&arg| self.shapes.stride(arg).is_some()),
                Op::Binary(Binary::And | Binary::Or | Binary::Xor) => {
                    test.args.iter().all(|&arg| self.is_nearly_uniform(arg))
                }
                _ => false,
            })
    }

    fn is_in_vector(&self, value: Value) -> bool {
        self.shapes.of(value) == Shape::Irregular
    }

    /// The cost of an instruction, in simple scalar operations.
    fn operations(&mut self, inst: &InstData) -> f64 {
        let Some(&value) = inst.results.first().or(inst.args.get(1)) else { return 1.0 };
        let ty = self.function.ty(value);
        let is_scalar = inst.args.iter().chain(&inst.results).all(|&it| self.shapes.is_uniform(it));
        let bits = f64::from(if ty.is_bool() { 32 } else { ty.bits() })
            * if is_scalar { 1.0 } else { self.width };
        let registers = (bits / f64::from(8 * self.target.vector_bytes())).ceil();
        let each = if is_scalar && !ty.is_float() { 1.0 } else { 1.5 };
        let cost = match inst.op {
            Op::Load(access) | Op::Store(access) if access.is_plain() && !is_scalar => {
                self.access(inst, registers)
            }
            Op::Load(access) | Op::Store(access) if !access.is_plain() && self.width > 1.0 => {
                self.special_access(inst, ty, registers)
            }
            Op::Load(_) if self.is_in_vector(inst.args[0]) => 3.5 * self.width,
            Op::Load(_) | Op::Store(_) => 1.5 * registers,
            // A component of a uniform vector is broadcast straight from memory.
            Op::Extract | Op::Insert | Op::Shuffle(_) if is_scalar => 0.7,
            Op::Extract | Op::Insert | Op::Shuffle(_) | Op::Build | Op::Splat => 3.0 * registers,
            Op::Collective(_) => 4.0 * (self.width / 8.0).ceil(),
            // Each lane's operands go through the stack, and the lock waits for those stores.
            Op::CompareExchange(_) if !is_scalar => 24.0 * self.width,
            Op::Atomic(..) => self.atomic(inst.args[0]) * self.width,
            _ if !inst.op.is_pure() => 8.0 * self.width,
            Op::PtrAdd | Op::SlotAddress(_) | Op::Cast(Cast::Bits | Cast::Space) => 0.0,
            _ if !is_scalar && !self.is_in_vector(value) && ty.bits() > 1 => 0.5,
            // Offsets are computed in 32 bits, or left to the addressing mode.
            Op::Cast(Cast::SExt | Cast::ZExt) | Op::Binary(Binary::Shl) if ty.bits() == 64 => 0.5,
            Op::Binary(Binary::SDiv | Binary::UDiv | Binary::SRem | Binary::URem) => {
                match self.shapes.is_uniform(inst.args[1]) {
                    _ if is_scalar => 24.0,
                    _ if ty.bits() > 32 && self.target < Target::Avx512 => 24.0 * self.width,
                    true if ty.bits() > 32 => 32.0 * registers,
                    true => 18.0 * registers,
                    false => 48.0 * registers,
                }
            }
            Op::Binary(Binary::FDiv) | Op::Unary(Unary::Sqrt) => 16.0 * registers,
            Op::Binary(Binary::Mul) if !is_scalar && ty.bits() == 64 => 8.0 * registers,
            _ => each * registers,
        };
        self.size += (cost / 1.5).min(self.width);
        cost
    }

    /// The cost of a volatile or atomic load or store, of a `ty`.
    fn special_access(&self, inst: &InstData, ty: Type, registers: f64) -> f64 {
        let is_row = self.shapes.volatile_row(self.function, inst).is_some();
        match inst.op {
            _ if is_row && self.mask != Mask::Sparse => 2.0 * registers,
            Op::Load(_) if self.shapes.is_uniform(inst.args[0]) => 1.5 * registers,
            Op::Load(_) if !ty.is_vector() => 3.5 * self.width,
            // A loop finds each lane that is on, and moves its values through the stack.
            Op::Load(_) => 24.0 * self.width,
            _ => 8.0 * self.width,
        }
    }

    /// The cost of an atomic for one lane, whose address and operand may have to leave their vectors.
    fn atomic(&self, pointer: Value) -> f64 {
        let update = if is_exclusive(self.function.ty(pointer)) { 4.0 } else { 8.0 };
        update
            + match self.mask {
                _ if self.shapes.is_uniform(pointer) => 0.0,
                Mask::Full => 4.0,
                Mask::MostlyFull | Mask::Sparse => 8.0,
            }
    }

    fn access(&mut self, inst: &InstData, registers: f64) -> f64 {
        let ty = self.function.ty(*inst.results.first().unwrap_or(&inst.args[inst.args.len() - 1]));
        if let Some(Lookup { size, .. }) =
            Lookup::of(self.function, inst, self.shapes, self.width as u32)
        {
            self.accesses += registers;
            // A shuffle and a blend for every 16 entries.
            return 6.0 + f64::from(size / 8) * registers;
        }
        let is_store = inst.results.is_empty();
        let is_private = self.function.ty(inst.args[0]).space() == Some(Space::Private);
        let Address { base, offset } = Address::of(self.function, inst.args[0], true);
        let kind = (base, is_store);
        let is_combined = self.form == Form::Split
            && !ty.is_vector()
            && !is_private
            && self.recent.get(&kind).is_some_and(|first| first.abs_diff(offset) < 16);
        let width = self.width;
        // A lane that is off needs a test and a harmless address, or else a slower gather.
        let is_irregular = self.is_in_vector(inst.args[0]);
        let is_one_instruction =
            !ty.is_vector() && prefers_gather_instruction(self.target, ty, !is_store, false, true);
        let guard = match self.mask != Mask::Full && !is_one_instruction {
            true if is_store || (ty.bits() < 32 && !is_irregular) => 4.5,
            true => 1.5,
            false => 0.0,
        };
        let per_lane =
            |each: f64| if is_combined { 4.0 * registers } else { width * (each + guard) };
        if !is_combined {
            self.recent.insert(kind, offset);
            // These count for more, since a mask would turn a few shuffles into an access for each lane.
            let is_shuffled = self.shapes.stride(inst.args[0]).is_some_and(|stride| {
                (2..=MAX_SHUFFLED_STRIDE).contains(&(stride / i64::from(ty.bytes())))
            });
            self.accesses += if is_shuffled { registers.max(width / 4.0) } else { registers };
        }
        // Past a few lanes, the addresses no longer fit in registers nor the rows in the prefetchers.
        let crowding = (0.7 + width / 28.0).max(1.0);
        match self.shapes.of(inst.args[0]) {
            Shape::Strided(stride, certainty) => {
                let test = if certainty == Certainty::Usually { 6.0 } else { 0.0 };
                let bytes = u64::from(ty.bytes());
                let max_shuffled = MAX_SHUFFLED_STRIDE.unsigned_abs() * bytes;
                let may_shuffle = !is_store && !is_private && self.mask != Mask::Sparse;
                test + match stride.unsigned_abs() {
                    stride if stride == 0 || stride == bytes => 2.0 * registers,
                    stride if stride <= max_shuffled && may_shuffle => 6.0 * registers,
                    stride if stride > NEAR_BYTES && !is_private => per_lane(2.0) * crowding,
                    _ => per_lane(2.0),
                }
            }
            Shape::Computed => per_lane(2.5) * crowding,
            Shape::Irregular if is_store => per_lane(5.0),
            Shape::Irregular => per_lane(if is_one_instruction { 2.5 } else { 3.5 }),
        }
    }

    /// The cycles of the longest chain in `block`, or of the longest from one value to another.
    fn longest_path(&self, block: Block, ends: Option<(Value, Value)>) -> f64 {
        let mut ready = FxHashMap::from_iter(ends.map(|(from, _)| (from, 0.0)));
        self.time(block, ends.is_none(), &mut ready);
        match ends {
            Some((_, to)) => ready.get(&to).copied().unwrap_or(0.0),
            None => ready.into_values().fold(0.0, f64::max),
        }
    }

    fn time(&self, block: Block, from_anywhere: bool, ready: &mut FxHashMap<Value, f64>) {
        for &inst in &self.function[block].insts {
            let data = &self.function[inst];
            let mut operands = data.args.to_vec();
            if let Op::If { .. } = data.op {
                // A processor does not wait for the condition of a real branch.
                operands.retain(|&condition| !self.shapes.is_uniform(condition));
                for arm in data.op.blocks() {
                    self.time(arm, from_anywhere, ready);
                    operands.extend(self.function[arm].terminator.operands());
                }
            }
            let times = operands.iter().filter_map(|operand| ready.get(operand).copied());
            if let Some(start) = times.reduce(f64::max).or(from_anywhere.then_some(0.0)) {
                ready.extend(
                    data.results.iter().map(|&result| (result, start + self.latency(data))),
                );
            }
        }
    }

    fn latency(&self, inst: &InstData) -> f64 {
        match inst.op {
            Op::PtrAdd | Op::Extract | Op::Build | Op::Cast(Cast::Bits) => 0.0,
            Op::Load(_) if self.is_in_vector(inst.args[0]) => 25.0,
            Op::Load(_) => 7.0,
            Op::Binary(
                Binary::FDiv | Binary::SDiv | Binary::UDiv | Binary::SRem | Binary::URem,
            )
            | Op::Unary(Unary::Sqrt) => 13.0,
            Op::Ternary(heddle_ir::Ternary::Fma | heddle_ir::Ternary::MulAdd) => 4.0,
            Op::Ternary(_) => 2.0,
            Op::Binary(Binary::FAdd | Binary::FSub | Binary::FMul | Binary::Mul) => 3.0,
            _ => 1.0,
        }
    }

    /// The average number of vectors alive across `block`. Those from outside it can stay in memory.
    fn typically_live(&self, block: Block) -> u32 {
        let insts = insts_within(self.function, block);
        let params = self.function[block].params.iter();
        let mut spans: FxHashMap<Value, (usize, usize)> =
            params.map(|&param| (param, (0, 0))).collect();

        let ends = self.function[block].terminator.operands().map(|value| (insts.len(), value));
        for (position, &inst) in insts.iter().enumerate() {
            spans.extend(
                self.function[inst].results.iter().map(|&result| (result, (position, position))),
            );
        }
        let uses = insts
            .iter()
            .enumerate()
            .flat_map(|(at, &inst)| self.function[inst].args.iter().map(move |&it| (at, it)));
        for (position, value) in uses.chain(ends).filter(|&(_, value)| self.is_in_vector(value)) {
            spans.entry(value).and_modify(|span| span.1 = position);
        }

        let total: usize = spans
            .iter()
            .map(|(&value, (start, end))| (end - start) * self.registers_of(value) as usize)
            .sum();
        total.div_ceil(insts.len().max(1)) as u32
    }
}

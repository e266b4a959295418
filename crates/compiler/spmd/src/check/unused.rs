//! Finds the lanes of loaded vectors that nothing looks at.
//!
//! Compilers load a whole vector to get some of its lanes. The others are no accesses of the program's.

use heddle_ir::{Function, Inst, Op, Value};
use rustc_hash::FxHashMap;

pub struct UnusedLanes {
    /// For each vector, a bit for each lane that is used.
    used: FxHashMap<Value, u128>,
}

impl UnusedLanes {
    pub fn of(function: &Function) -> Self {
        let mut used = FxHashMap::default();
        let mut mark = |value: Value, lanes: u128| {
            if function.ty(value).is_vector() {
                *used.entry(value).or_default() |= lanes;
            }
        };
        let bit = |lane: u32| 1_u128.unbounded_shl(lane);
        for data in function.all_insts().into_iter().map(|inst| &function[inst]) {
            match &data.op {
                Op::Extract => {
                    // To miss a race on a lane that is not known is better than to make one up.
                    let lane = function.as_bits(data.args[1]);
                    mark(data.args[0], lane.map_or(0, |lane| bit(lane as u32)));
                }
                Op::Shuffle(picks) => {
                    let lanes = function.ty(data.args[0]).lanes();
                    for pick in picks.iter().copied().map(u32::from) {
                        mark(data.args[(pick / lanes) as usize], bit(pick % lanes));
                    }
                }
                _ => data.args.iter().for_each(|&value| mark(value, !0)),
            }
        }
        for &block in &function.layout {
            function[block].terminator.operands().for_each(|value| mark(value, !0));
        }
        Self { used }
    }

    /// A bit for each unused byte, if `inst` loads a vector.
    pub fn bytes_of(&self, function: &Function, inst: Inst) -> u128 {
        let Some((&vector, &used)) =
            function[inst].results.first().and_then(|it| self.used.get_key_value(it))
        else {
            return 0;
        };
        let (bytes, lanes) = (function.ty(vector).bytes(), function.ty(vector).lanes());
        let is_unused = |byte: &u32| used >> (byte * lanes / bytes) & 1 == 0;
        (0..bytes.min(u128::BITS)).filter(is_unused).map(|byte| 1 << byte).sum()
    }
}

//! Leaves vectors altogether, for a tile whose indices wrap at a period shorter than the tile.
//!
//! An index such as `i % step` has no gap in nearly all tiles, or else in none. In that case a
//! section that does little but move memory is faster one work-item at a time than with gathers.

use heddle_ir::{Block, Hint, Inst, Nest, Op, Type, Values};

use super::Widener;
use crate::rewrite::Renames;

impl Widener<'_, '_> {
    /// [`Self::widen_insts`] for a full tile. Its first periodic address decides for all of it.
    pub(super) fn widen_or_escape(&mut self, body: Block) {
        let function = &*self.b.function;
        let insts = function[body].insts.clone();
        let is_periodic = |&inst: &Inst| {
            matches!(function[inst].op, Op::Load(_) | Op::Store(_))
                && self.setting.shapes.is_periodic(function[inst].args[0])
        };
        let writes = |&inst: &Inst| self.setting.effects.of_inst(function, inst).writes;
        // The scalar code starts from the top, so nothing before the test may have an effect.
        let test = insts.iter().position(is_periodic).filter(|&at| !insts[..at].iter().any(writes));
        let Some((before, after)) = test.map(|at| insts.split_at(at)) else {
            return self.widen_insts(body);
        };
        before.iter().for_each(|&inst| self.widen_inst(inst));
        let holds = self.holds(self.b.function[after[0]].args[0]);
        let in_vectors = |this: &mut Self| {
            this.scoped(|this| after.iter().for_each(|&inst| this.widen_inst(inst)));
            Values::new()
        };
        self.if_else(holds, Hint::None, in_vectors, |this| this.run_each_item(body));
    }

    fn run_each_item(&mut self, body: Block) -> Values {
        let [first, end] = [0, self.setting.width].map(|lane| self.b.int(Type::I32, lane.into()));
        self.count(first, end, 1, |this, lane| {
            let mut renames = Renames::default();
            for param in this.b.function[body].params.clone() {
                renames.set(param, this.scoped(|this| this.lane(param, lane)));
            }
            renames.copy_insts(&mut this.b, body);
        });
        Values::new()
    }
}

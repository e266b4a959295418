//! Control flow. A thread keeps its own stack, so that it can pause at a barrier anywhere.

use super::frame::{Cursor, Frame};
use super::kernel::WorkItem;
use super::lane::Lane;
use super::{Fault, MAX_CALL_DEPTH, Machine, Problem};
use crate::text::Printer;
use crate::{FunctionId, InstData, Op, Terminator, Value, integer};

pub(super) struct Thread<'m> {
    pub frame: Frame<'m>,
    callers: Vec<Frame<'m>>,
    pub item: Option<WorkItem>,
}

pub(super) enum Pause {
    Barrier,
    /// The cursor stays at the instruction until [`finish`] gives it its result.
    Collective,
    Returned(Vec<Lane>),
}

impl Thread<'_> {
    pub fn is_level_with(&self, other: &Self) -> bool {
        let cursors = |thread: &Self| -> Vec<_> {
            thread.callers.iter().chain([&thread.frame]).map(|frame| frame.cursor).collect()
        };
        cursors(self) == cursors(other)
    }
}

impl<'m> Machine<'m> {
    pub(super) fn start(
        &mut self,
        id: FunctionId,
        args: &[Vec<u128>],
        item: Option<WorkItem>,
    ) -> Result<Thread<'m>, Problem> {
        let function = &self.module.functions[id];
        let types = function.types(function.params());
        if !types.iter().map(|ty| usize::from(ty.lanes)).eq(args.iter().map(Vec::len)) {
            return Err(Problem::BadCall);
        }
        let lanes = args.iter().zip(types).flat_map(|(lanes, ty)| {
            lanes.iter().map(move |&bits| Lane::of(integer::truncate(bits, ty.element_bits())))
        });
        let frame = self.new_frame(id, &lanes.collect::<Vec<_>>())?;
        Ok(Thread { frame, callers: Vec::new(), item })
    }

    pub(super) fn resume(&mut self, thread: &mut Thread<'m>) -> Result<Pause, Fault> {
        let mut lanes = Vec::new();
        loop {
            lanes.clear();
            self.steps += 1;
            let outcome = match thread.frame.inst() {
                _ if self.steps > self.settings.max_steps => Err(Problem::StepLimit),
                Some(inst) => self.run_inst(thread, inst, &mut lanes),
                None => self.run_terminator(thread, &mut lanes),
            };
            if let Some(pause) = outcome.map_err(|problem| self.fault(thread, problem))? {
                return Ok(pause);
            }
        }
    }

    fn fault(&self, thread: &Thread, problem: Problem) -> Fault {
        let (function, Cursor { block, index }) = (thread.frame.function, thread.frame.cursor);
        let line = match function[block].insts.get(index) {
            Some(&inst) => Printer::inst_line(self.module, function, inst),
            None => Printer::terminator_line(function, block),
        };
        let item = thread.item.as_ref().map_or(String::new(), |item| format!(" for {item}"));
        Fault { problem, place: format!("{item} in @{}\n  {line}", function.name) }
    }

    fn run_inst(
        &mut self,
        thread: &mut Thread<'m>,
        inst: &InstData,
        lanes: &mut Vec<Lane>,
    ) -> Result<Option<Pause>, Problem> {
        let frame = &mut thread.frame;
        inst.args.iter().for_each(|&arg| frame.stir(arg, &mut self.noise));
        let arg = |index: usize| frame.scalar(inst.args[index]);
        let item = thread.item.as_ref().ok_or(Problem::OutsideKernel);
        let mut nested = None;
        match inst.op {
            Op::Query(query, dimension) => lanes.push(Lane::of(item?.query(query, dimension))),
            _ if inst.op.is_pure() => self.compute(frame, inst, lanes),
            _ if let Some(access) = inst.op.access() => self.access(frame, inst, access, lanes)?,
            Op::Fence(_) | Op::Prefetch => {}
            Op::Barrier => {
                item?;
                frame.cursor.index += 1;
                return Ok(Some(Pause::Barrier));
            }
            Op::Collective(_) => return item.map(|_| Some(Pause::Collective)),
            Op::Print => lanes.push(self.print(arg(0), arg(1))?),
            Op::Call(id) => return self.push_frame(thread, id, &inst.args, inst).map(|()| None),
            Op::CallIndirect
                if arg(0).address()? == Self::PRINT_ADDRESS && inst.args.len() == 4 =>
            {
                lanes.push(self.print(arg(2), arg(3))?);
            }
            Op::CallIndirect => {
                let id = self.function_at(arg(0).address()?).ok_or(Problem::BadCall)?;
                return self.push_frame(thread, id, &inst.args[1..], inst).map(|()| None);
            }
            Op::If { then, otherwise, .. } => {
                nested = Some(if arg(0).is_true("a condition")? { then } else { otherwise });
            }
            Op::Loop(body) => {
                frame.collect(&inst.args, lanes);
                nested = Some(body);
            }
            Op::ForItems(body) => {
                frame.collect(&inst.args, lanes);
                lanes.iter().try_for_each(|lane| lane.defined("a bound").map(drop))?;
                let has_points =
                    |axis: usize| (lanes[axis].bits as i32) < lanes[axis + 3].bits as i32;
                nested = (0..3).all(has_points).then_some(body);
            }
            _ => unreachable!("{:?} is pure or has an access", inst.op),
        }
        match nested {
            Some(block) => {
                frame.around.push(frame.cursor);
                frame.enter(block, lanes);
            }
            None => finish(frame, lanes),
        }
        Ok(None)
    }

    fn push_frame(
        &mut self,
        thread: &mut Thread<'m>,
        id: FunctionId,
        args: &[Value],
        call: &InstData,
    ) -> Result<(), Problem> {
        let (caller, callee) = (thread.frame.function, &self.module.functions[id]);
        let takes_args = caller.types(args) == callee.types(callee.params());
        if !takes_args || caller.types(&call.results) != callee.returns {
            return Err(Problem::BadCall);
        } else if thread.callers.len() == MAX_CALL_DEPTH {
            return Err(Problem::CallDepth);
        }
        let mut lanes = Vec::new();
        thread.frame.collect(args, &mut lanes);
        let frame = self.new_frame(id, &lanes)?;
        thread.callers.push(std::mem::replace(&mut thread.frame, frame));
        Ok(())
    }

    fn run_terminator(
        &mut self,
        thread: &mut Thread<'m>,
        lanes: &mut Vec<Lane>,
    ) -> Result<Option<Pause>, Problem> {
        let frame = &mut thread.frame;
        let (function, block) = (frame.function, frame.cursor.block);
        let terminator = &function[block].terminator;
        terminator.operands().for_each(|operand| frame.stir(operand, &mut self.noise));
        let holds = |&condition: &Value| frame.scalar(condition).is_true("a condition");
        let (to, values) = match terminator {
            Terminator::Jump(edge) => (Some(edge.to), &edge.args),
            Terminator::Branch { condition, then, otherwise, .. } => {
                let edge = if holds(condition)? { then } else { otherwise };
                (Some(edge.to), &edge.args)
            }
            Terminator::Repeat { again, next, .. } if holds(again)? => (Some(block), next),
            Terminator::Repeat { results, .. } | Terminator::Yield(results) => (None, results),
            Terminator::Return(values) => {
                frame.collect(values, lanes);
                frame.slots.iter().for_each(|&slot| self.memory.release(slot));
                let Some(caller) = thread.callers.pop() else {
                    return Ok(Some(Pause::Returned(std::mem::take(lanes))));
                };
                thread.frame = caller;
                finish(&mut thread.frame, lanes);
                return Ok(None);
            }
            Terminator::Unreachable => return Err(Problem::Unreachable),
        };
        frame.collect(values, lanes);
        match to {
            Some(block) => frame.enter(block, lanes),
            None => leave_nested(frame, lanes),
        }
        Ok(None)
    }
}

/// Gives the instruction at the cursor its results, and moves past it.
pub(super) fn finish(frame: &mut Frame, results: &[Lane]) {
    frame.assign(&frame.inst().expect("the cursor is at an instruction").results, results);
    frame.cursor.index += 1;
}

fn leave_nested(frame: &mut Frame, results: &[Lane]) {
    frame.cursor = frame.around.pop().expect("only a nested block yields");
    if let Some(inst @ &InstData { op: Op::ForItems(body), .. }) = frame.inst() {
        let mut point = [0, 1, 2].map(|axis| frame.scalar(frame.function[body].params[axis]));
        for axis in 0..3 {
            point[axis] = Lane::of((point[axis].bits as u32).wrapping_add(1));
            if point[axis].bits != frame.scalar(inst.args[axis + 3]).bits {
                frame.around.push(frame.cursor);
                return frame.enter(body, &point);
            }
            point[axis] = frame.scalar(inst.args[axis]);
        }
    }
    finish(frame, results);
}

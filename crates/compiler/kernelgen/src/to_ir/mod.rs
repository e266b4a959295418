//! Turns a case's kernel straight into IR, as a graph like those that LLVM leaves.

mod flow;
mod value;

use heddle_abi::{Argument, ArgumentKind, Kernel};
use heddle_ir::{
    Access, Atomic, Builder, Collective, Function, FunctionId, Global, Inst, Module, Op, Ordering,
    Query, SlotData, Space, Terminator, Type, Values,
};

use self::flow::{Arrival, Variables};
use crate::syntax::{Array, AtomicOp, Expr, Loop, Operator, Stmt, Var, all_stmts};
use crate::{Case, KERNEL_NAME};

/// A kernel as `heddle_spmd` takes it.
pub struct Direct {
    pub module: Module,
    pub kernel: FunctionId,
    pub description: Kernel,
}

impl Case {
    pub fn ir(&self) -> Direct {
        let helpers: String = self.helpers().map(|helper| helper.ir).collect();
        let mut module = heddle_ir::parse(&helpers).expect("the text is fixed");
        let types: Vec<_> = self.params.iter().map(|(var, _)| var.ty.in_ir()).collect();
        let mut function = Function::new(KERNEL_NAME, &types, &[]);
        let ids = self.params.iter().map(|(var, _)| var.id);
        let (variables, entry) = (ids.zip(function.params().to_vec()).collect(), function.entry());
        let mut emitter = Emitter {
            b: Builder::new(&mut function, entry),
            helpers: self.helpers().map(|helper| helper.op).zip(module.functions.keys()).collect(),
            variables,
            arrivals: None,
            jumps: Vec::new(),
        };
        self.arrays.iter().for_each(|&array| emitter.declare(array, &mut module));
        emitter.block(&self.body);
        emitter.finish();
        let description = self.describe(&module, &function);
        Direct { kernel: module.functions.push(function), module, description }
    }

    fn describe(&self, module: &Module, function: &Function) -> Kernel {
        let mut argument_bytes = 0_u32;
        let arguments = self.params.iter().map(|(var, _)| {
            let size = var.ty.in_ir().bytes();
            let offset = argument_bytes.next_multiple_of(size);
            argument_bytes = offset + size;
            let kind = match var.ty.space {
                None => ArgumentKind::Value,
                Some(Space::Local) => ArgumentKind::LocalPointer,
                Some(Space::Constant) => ArgumentKind::ConstantPointer,
                Some(_) => ArgumentKind::GlobalPointer,
            };
            let (name, type_name) = (var.to_string(), var.ty.to_string());
            let [is_const, is_restrict, is_volatile] = [false; 3];
            Argument { kind, offset, size, name, type_name, is_const, is_restrict, is_volatile }
        });
        let arguments: Vec<_> = arguments.collect();
        let locals = module.globals.values().filter(|global| global.space == Space::Local);
        let local_bytes = locals.map(|it| it.size.next_multiple_of(it.align.into())).sum();
        let tells_groups = |&inst: &Inst| {
            use Query::*;
            matches!(
                function[inst].op,
                Op::Barrier
                    | Op::Collective(_)
                    | Op::Query(
                        LocalId | LocalSize | GroupId | GroupCount | SubGroupLane | SubGroupId,
                        _
                    )
            )
        };
        Kernel {
            name: KERNEL_NAME.into(),
            sees_groups: local_bytes > 0
                || arguments.iter().any(|argument| argument.kind == ArgumentKind::LocalPointer)
                || function.all_insts().iter().any(tells_groups),
            arguments,
            argument_bytes,
            local_bytes,
            private_bytes: function.slots.values().map(|slot| slot.size).sum(),
            ..Kernel::default()
        }
    }
}

struct Emitter<'f> {
    b: Builder<'f>,
    helpers: Vec<(Operator, FunctionId)>,
    /// Valid while a block is open.
    variables: Variables,
    /// The edges that lead here, or `None` while the builder's block is open.
    arrivals: Option<Vec<Arrival>>,
    /// The edges of each `break`, `continue` and `return` whose target is still to come.
    jumps: Vec<(Stmt, Arrival)>,
}

impl Emitter<'_> {
    fn declare(&mut self, array: Array, module: &mut Module) {
        let (ty, align) = (array.var.ty, Array::ALIGN);
        let size = u64::from(array.length * ty.bytes());
        let op = match ty.space {
            Some(space @ (Space::Local | Space::Constant)) => {
                let constants = array.constants().filter(|_| space == Space::Constant);
                let bytes = constants.flat_map(|constant| {
                    ty.encode(constant).to_le_bytes().into_iter().take(ty.bytes() as usize)
                });
                let (name, bytes, addresses) = (array.var.to_string(), bytes.collect(), Vec::new());
                let global = Global { name, space, size, align, bytes, addresses };
                Op::GlobalAddress(module.globals.push(global))
            }
            _ => Op::SlotAddress(self.b.function.slots.push(SlotData { size, align })),
        };
        let address = self.b.value(op, &[], ty.in_ir());
        self.variables.insert(array.var.id, address);
    }

    fn finish(&mut self) {
        let mut ends = self.leave();
        ends.extend(self.take_jumps(&Stmt::Return));
        ends.iter_mut().for_each(|arrival| arrival.variables.clear());
        self.arrivals = Some(ends);
        if self.open() {
            self.b.terminate(Terminator::Return(Values::new()));
        }
    }

    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            if let Stmt::Break(_) | Stmt::Continue(_) | Stmt::Return = stmt {
                let arrivals = self.leave();
                self.jumps.extend(arrivals.into_iter().map(|arrival| (stmt.clone(), arrival)));
            } else if self.open() {
                self.stmt(stmt);
            }
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(var, value) | Stmt::Assign(var, value) => self.assign(*var, value),
            Stmt::SetLane(var, lane, value) => {
                let (value, lane) = (self.value(value), self.b.int(Type::I32, (*lane).into()));
                let args = [self.variables[&var.id], value, lane];
                let vector = self.b.value(Op::Insert, &args, var.ty.in_ir());
                self.variables.insert(var.id, vector);
            }
            Stmt::Store(to, value) => {
                let (pointer, value) = (self.value(to), self.value(value));
                self.b.store(pointer, value, Access::aligned(to.ty.bytes()));
            }
            Stmt::Atomic { op, operands, result } => self.atomic(*op, operands, *result),
            Stmt::Copy { to, from, bytes } => {
                let args =
                    [self.value(to), self.value(from), self.b.int(Type::I64, (*bytes).into())];
                self.b.inst(Op::MemCopy(Access::aligned(to.ty.bytes())), &args, &[]);
            }
            Stmt::Clear { to, bytes } => {
                let (zero, bytes) =
                    (self.b.int(Type::I8, 0), self.b.int(Type::I64, (*bytes).into()));
                let args = [self.value(to), zero, bytes];
                self.b.inst(Op::MemSet(Access::aligned(to.ty.bytes())), &args, &[]);
            }
            Stmt::Barrier => _ = self.b.inst(Op::Barrier, &[], &[]),
            Stmt::SubGroupBarrier => {
                let members = self.b.int(Type::I64, Collective::EVERY_LANE);
                self.b.inst(Op::Collective(Collective::Barrier), &[members], &[]);
            }
            Stmt::If(condition, then, otherwise) => {
                self.either(condition, |this| this.block(then), |this| this.block(otherwise));
            }
            Stmt::For(it) => self.for_loop(it),
            Stmt::Break(_) | Stmt::Continue(_) | Stmt::Return => unreachable!("a jump is an edge"),
        }
    }

    fn assign(&mut self, var: Var, value: &Expr) {
        let value = self.value(value);
        self.variables.insert(var.id, value);
    }

    fn atomic(&mut self, op: AtomicOp, operands: &[Expr], result: Option<Var>) {
        let args: Vec<_> = operands.iter().map(|operand| self.value(operand)).collect();
        let ty = self.b.ty(args[1]);
        let access = Access { ordering: Some(Ordering::Relaxed), ..Access::aligned(ty.bytes()) };
        let (op, results) = match op {
            AtomicOp::Update(op) => (Op::Atomic(Atomic::Update(op), access), &[ty][..]),
            AtomicOp::Exchange => (Op::Atomic(Atomic::Exchange, access), &[ty][..]),
            AtomicOp::CompareExchange => (Op::CompareExchange(access), &[ty, Type::BOOL][..]),
        };
        let old = self.b.results(op, &args, results)[0];
        self.variables.extend(result.map(|var| (var.id, old)));
    }

    fn for_loop(&mut self, it: &Loop) {
        self.assign(it.counter, &it.start);
        let mut exits = Vec::new();
        let mut test = |this: &mut Self| {
            let (stays, leaves) = this.branch(&it.condition);
            exits.extend(leaves);
            this.arrivals = Some(stays);
        };
        if it.is_rotated {
            test(self);
        }
        let assigned = all_stmts(&it.body).into_iter().filter_map(Stmt::assigned);
        let header = self.open_header(assigned.chain([it.counter]));
        if !it.is_rotated {
            test(self);
        }
        self.block(&it.body);
        let mut ends = self.leave();
        ends.extend(self.take_jumps(&Stmt::Continue(it.counter)));
        // A loop that is not rotated has a back edge for each way to its end.
        let latches = if it.is_rotated {
            vec![ends]
        } else {
            ends.into_iter().map(|end| vec![end]).collect()
        };
        for latch in latches {
            self.arrivals = Some(latch);
            if let (true, Some((header, carried))) = (self.open(), &header) {
                self.assign(it.counter, &it.next);
                if it.is_rotated {
                    test(self);
                }
                let back_edges = self.leave();
                self.connect(&back_edges, *header, carried);
            }
        }
        exits.extend(self.take_jumps(&Stmt::Break(it.counter)));
        self.arrivals = Some(exits);
    }

    fn take_jumps(&mut self, jump: &Stmt) -> Vec<Arrival> {
        self.jumps.extract_if(.., |(stmt, _)| stmt == jump).map(|(_, arrival)| arrival).collect()
    }
}

//! Has the host check each access and barrier before it happens; see [`heddle_abi::Check`].

mod loops;
mod origins;
mod unused;

use std::mem::{offset_of, take};

use heddle_abi::{Action, Checks, DECOY_BYTES, Launch, Object, Site};
use heddle_ir::{
    Access, Binary, Builder, Cast, Cfg, Collective, Compare, Function, Inst, Loops, Module, Op,
    Ordering, Query, Slot, SlotData, Space, Type, Value,
};

use self::loops::describe_loops;
use self::origins::{Origins, is_word};
use self::unused::UnusedLanes;
use crate::Job;
use crate::frame::POINTER;

pub fn insert_checks(module: &mut Module, job: &Job) -> Checks {
    let arguments = job.description.arguments.iter().map(|_| Object::Argument);
    let variables = module.globals.values().map(|global| Object::Variable {
        name: global.name.clone(),
        size: global.size,
        is_local: global.space == Space::Local,
        is_constant: global.space == Space::Constant,
    });
    let mut checks = Checks {
        files: module.files.clone(),
        sites: Vec::new(),
        objects: arguments.chain([Object::ProgramVariable]).chain(variables).collect(),
        crosses_objects: job.crosses_objects,
    };
    for (id, function) in &mut module.functions {
        if !function.is_declaration() {
            let first_objects = origins::FirstObjects {
                parameter: (id == job.kernel).then_some(0),
                program_variable: job.description.arguments.len(),
                global: job.description.arguments.len() + 1,
                slot: checks.objects.len(),
            };
            checks
                .objects
                .extend(function.slots.values().map(|slot| Object::Private { size: slot.size }));
            check_function(function, first_objects, &mut checks);
        }
    }
    checks
}

fn check_function(
    function: &mut Function,
    first_objects: origins::FirstObjects,
    Checks { sites, crosses_objects, .. }: &mut Checks,
) {
    let cfg = Cfg::new(function);
    let (mut order, loops) = (cfg.reverse_post_order().to_vec(), Loops::new(&cfg));
    if let Some(loops) = &loops {
        order.sort_by_cached_key(|&block| loops.place(&cfg, block));
    }
    let unused = &UnusedLanes::of(function);
    let mut origins = Origins::new(function, &order, first_objects, *crosses_objects);
    let (mut host, mut blocks) = (None, Vec::new());
    for &block in &order {
        let insts = take(&mut function[block].insts);
        let is_loop = function[block].terminator.edges().any(|edge| edge.to == block);
        let joins_values = block != order[0] && !is_loop && !function[block].params.is_empty();
        let first_site = sites.len();
        let b = &mut Builder::new(function, block);
        let host = *host.get_or_insert_with(|| Host::new(b));
        origins.enter(b);
        let mut inserter = Inserter { b, host, origins: &mut origins, unused, joins_values, sites };
        insts.into_iter().for_each(|inst| inserter.surround(inst));
        origins.leave(b);
        blocks.push((block, first_site..sites.len()));
    }
    if let Some(loops) = &loops {
        describe_loops(function, loops, &blocks, sites);
    }
}

/// Where `pointer` lies in the launch, if it does. The compiler's reads of that are not the program's.
fn offset_in_launch(function: &Function, pointer: Value) -> Option<i64> {
    let data = function.producer(pointer)?;
    match data.op {
        Op::PtrAdd => {
            Some(offset_in_launch(function, data.args[0])? + function.as_signed(data.args[1])?)
        }
        Op::Cast(Cast::IntToPtr) => offset_in_launch(function, data.args[0]),
        _ => (data.op == Op::Query(Query::Launch, 0)).then_some(0),
    }
}

/// What every call of the host needs.
#[derive(Clone, Copy)]
struct Host {
    check: Value,
    checker: Value,
    rank: Value,
    /// Shows the host a value that is about to be stored.
    sample: Slot,
}

impl Host {
    fn new(b: &mut Builder) -> Self {
        let ask = |b: &mut Builder, query, axis| b.value(Op::Query(query, axis), &[], Type::I64);
        let launch = ask(b, Query::Launch, 0);
        let launch = b.cast(Cast::IntToPtr, launch, POINTER);
        let fields =
            [(POINTER, offset_of!(Launch, check)), (Type::I64, offset_of!(Launch, checker))];
        let [check, checker] = fields.map(|(ty, offset)| {
            let field = b.ptr_offset(launch, offset as i64);
            b.load(ty, field, Access::aligned(8))
        });
        let rank = (0..3).rev().fold(b.int(Type::I64, 0), |rank, axis| {
            let (size, id) = (ask(b, Query::LocalSize, axis), ask(b, Query::LocalId, axis));
            let scaled = b.binary(Binary::Mul, rank, size);
            b.binary(Binary::Add, scaled, id)
        });
        let sample = b.function.slots.push(SlotData { size: DECOY_BYTES as u64, align: 1 });
        Self { check, checker, rank, sample }
    }
}

struct Inserter<'a, 'f> {
    b: &'a mut Builder<'f>,
    host: Host,
    origins: &'a mut Origins,
    unused: &'a UnusedLanes,
    joins_values: bool,
    sites: &'a mut Vec<Site>,
}

impl Inserter<'_, '_> {
    /// Appends `inst`, with what must come before and after it.
    fn surround(&mut self, inst: Inst) {
        self.check(inst);
        self.b.function[self.b.block].insts.push(inst);
        self.origins.follow(self.b, inst);
        let data = self.b.function[inst].clone();
        match data.op {
            Op::Collective(Collective::Barrier) => self.announce(Action::SubGroupBarrier),
            Op::Store(_) => self.pass_origin(Action::KeepOrigin, data.args[0], data.args[1]),
            Op::Load(_) => self.pass_origin(Action::RecallOrigin, data.args[0], data.results[0]),
            _ => {}
        }
    }

    /// A pointer that passes through private memory keeps its origin, which the host holds meanwhile.
    fn pass_origin(&mut self, action: Action, pointer: Value, word: Value) {
        let may_be_private =
            matches!(self.b.ty(pointer).space(), Some(Space::Private | Space::Generic));
        if !may_be_private || !is_word(self.b.ty(word)) {
            return;
        }
        let origin = self.origins.of(self.b, word);
        let [address, bits] = [pointer, word].map(|it| self.b.cast(Cast::PtrToInt, it, Type::I64));
        let size = self.b.int(Type::I64, 8);
        let answer = self.call(self.site(action), [origin, address, size, bits]);
        if action == Action::RecallOrigin {
            self.origins.recall(self.b, word, answer);
        }
    }

    fn check(&mut self, inst: Inst) {
        let data = self.b.function[inst].clone();
        self.b.location = data.location;
        match data.op {
            Op::Load(_) if offset_in_launch(self.b.function, data.args[0]).is_some() => {}
            Op::Load(_) => self.check_value(inst, Action::Read, data.results[0]),
            Op::Store(_) | Op::Atomic(..) | Op::CompareExchange(_) => {
                self.check_value(inst, Action::Write, data.args[1]);
            }
            Op::MemCopy(_) => {
                self.check_block(inst, 1, Action::Read, None);
                self.check_block(inst, 0, Action::Write, Some(data.args[1]));
            }
            Op::MemSet(_) => self.check_block(inst, 0, Action::Write, None),
            Op::Barrier => self.announce(Action::Barrier),
            Op::Collective(Collective::Barrier) => self.announce(Action::SubGroupBarrier),
            Op::Fence(_) => self.announce(Action::Fence),
            _ => {}
        }
    }

    /// A bad access goes to the decoy.
    fn check_value(&mut self, inst: Inst, action: Action, value: Value) {
        let (ty, b) = (self.b.ty(value), &mut *self.b);
        let size = b.int(Type::I64, ty.bytes().into());
        let data = &b.function[inst];
        let may_be_local =
            matches!(b.ty(data.args[0]).space(), Some(Space::Local | Space::Generic));
        let stored = (matches!(data.op, Op::Store(_)) && may_be_local).then(|| {
            let sample = b.value(Op::SlotAddress(self.host.sample), &[], POINTER);
            b.store(sample, value, Access::aligned(1));
            sample
        });
        let (decoy, is_good) = self.ask(inst, 0, action, size, stored);
        let (pointer, b) = (self.b.function[inst].args[0], &mut *self.b);
        let decoy = b.cast(Cast::IntToPtr, decoy, b.ty(pointer));
        b.function[inst].args[0] = b.select(is_good, pointer, decoy);
    }

    /// A bad copy or fill gets no bytes.
    fn check_block(&mut self, inst: Inst, operand: usize, action: Action, stored: Option<Value>) {
        let size = self.b.function[inst].args[2];
        let (_, is_good) = self.ask(inst, operand, action, size, stored);
        let none = self.b.int(Type::I64, 0);
        self.b.function[inst].args[2] = self.b.select(is_good, size, none);
    }

    /// Gives the host's answer, and whether that allows the access.
    fn ask(
        &mut self,
        inst: Inst,
        operand: usize,
        action: Action,
        size: Value,
        stored: Option<Value>,
    ) -> (Value, Value) {
        let data = &self.b.function[inst];
        let (pointer, access) = (data.args[operand], data.op.access().expect("it is an access"));
        let function = &self.b.function;
        let is_value = !matches!(data.op, Op::MemCopy(_) | Op::MemSet(_));
        let is_shared =
            !matches!(function.ty(pointer).space(), Some(Space::Private | Space::Constant));
        let whole =
            function.as_bits(size).filter(|size| is_value && is_shared && size.is_power_of_two());
        let site = Site {
            align: access.align,
            align_in_ptx: whole.map_or(access.align, |size| size as u32),
            is_atomic: access.ordering.is_some(),
            is_ordered: access.ordering.is_some_and(|ordering| ordering != Ordering::Relaxed),
            unused_bytes: self.unused.bytes_of(function, inst),
            ..self.site(action)
        };
        let origin = self.origins.of(self.b, pointer);
        let address = self.b.cast(Cast::PtrToInt, pointer, Type::I64);
        let stored = match stored {
            Some(bytes) => self.b.cast(Cast::PtrToInt, bytes, Type::I64),
            None => self.b.int(Type::I64, 0),
        };
        let answer = self.call(site, [origin, address, size, stored]);
        (answer, self.b.compare_with(Compare::Eq, answer, 0))
    }

    fn announce(&mut self, action: Action) {
        let none = self.b.int(Type::I64, 0);
        self.call(self.site(action), [none; 4]);
    }

    fn site(&self, action: Action) -> Site {
        let (file, line) = (self.b.location.file, self.b.location.line);
        Site {
            file,
            line,
            action,
            align: 1,
            align_in_ptx: 1,
            is_atomic: false,
            is_ordered: false,
            unused_bytes: 0,
            may_be_merged: self.joins_values,
            innermost_loop: None,
        }
    }

    fn call(&mut self, site: Site, access: [Value; 4]) -> Value {
        let Host { check, checker, rank, .. } = self.host;
        let site_and_rank = self.b.binary_with(Binary::Or, rank, (self.sites.len() as i64) << 32);
        self.sites.push(site);
        self.b.value(
            Op::CallIndirect,
            &[&[check, checker, site_and_rank], &access[..]].concat(),
            Type::I64,
        )
    }
}

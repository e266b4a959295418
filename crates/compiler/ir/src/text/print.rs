//! Prints modules and functions, malformed ones included.

use std::fmt::{self, Write};

use rustc_hash::{FxHashMap, FxHashSet};

use super::lex::is_word_character;
use super::literal::{implied_by_inst, implied_by_terminator, spell};
use super::words::{DIMENSIONS, FLAGS, Word};
use crate::{
    Atomic, Block, Collective, Definition, Flags, Function, FunctionId, GlobalId, Hint, Inst,
    InstData, Location, Module, Op, Symbol, Terminator, Type, Value,
};

impl fmt::Display for Module {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let symbols = Symbols::of(self);
        for file in &self.files {
            writeln!(out, "file {}", quoted(file.as_bytes()))?;
        }
        for (id, global) in &self.globals {
            let (name, space) = (symbols.name(Symbol::Global(id)), global.space.word());
            write!(out, "global {name} {space} size {} align {}", global.size, global.align)?;
            if !global.bytes.is_empty() {
                write!(out, " bytes {}", quoted(&global.bytes))?;
            }
            for &(offset, symbol) in &global.addresses {
                write!(out, " address {offset} {}", symbols.name(symbol))?;
            }
            writeln!(out)?;
        }
        let mut is_first = self.files.is_empty() && self.globals.is_empty();
        for (id, function) in &self.functions {
            if !std::mem::take(&mut is_first) {
                writeln!(out)?;
            }
            let name = symbols.name(Symbol::Function(id));
            Printer::new(function, &symbols).write_function(out, &name)?;
        }
        Ok(())
    }
}

/// Without its module, a function shows the symbols that it uses by number.
impl fmt::Display for Function {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        Printer::new(self, &Symbols::default()).write_function(out, &symbol_text(&self.name))
    }
}

/// A name for each symbol that no other one has.
#[derive(Default)]
struct Symbols {
    globals: FxHashMap<GlobalId, String>,
    functions: FxHashMap<FunctionId, String>,
}

impl Symbols {
    fn of(module: &Module) -> Self {
        let mut taken = FxHashSet::default();
        let mut distinct = |name: &String| {
            let mut name = name.clone();
            while !taken.insert(name.clone()) {
                name = format!("{name}.{}", taken.len());
            }
            symbol_text(&name)
        };
        Self {
            globals: module.globals.iter().map(|(id, it)| (id, distinct(&it.name))).collect(),
            functions: module.functions.iter().map(|(id, it)| (id, distinct(&it.name))).collect(),
        }
    }

    fn name(&self, symbol: Symbol) -> String {
        match symbol {
            Symbol::Global(id) => self.globals.get(&id).cloned().unwrap_or(format!("@{id}")),
            Symbol::Function(id) => self.functions.get(&id).cloned().unwrap_or(format!("@{id}")),
        }
    }
}

pub(crate) struct Printer<'a> {
    function: &'a Function,
    symbols: &'a Symbols,
    values: FxHashMap<Value, usize>,
    labels: FxHashMap<Block, usize>,
    /// The instruction that each nested block belongs to.
    owners: FxHashMap<Block, Inst>,
}

impl<'a> Printer<'a> {
    /// The line of `inst` as it stands in the printed module.
    pub(crate) fn inst_line(module: &Module, function: &Function, inst: Inst) -> String {
        Printer::new(function, &Symbols::of(module)).inst(inst)
    }

    /// The line of the terminator of `block` as it stands in the printed module.
    pub(crate) fn terminator_line(function: &Function, block: Block) -> String {
        Printer::new(function, &Symbols::default()).terminator(block)
    }

    fn new(function: &'a Function, symbols: &'a Symbols) -> Self {
        let labels = function.layout.iter().copied().zip(0..).collect();
        let (values, owners) = Default::default();
        let mut printer = Self { function, symbols, values, labels, owners };
        function.layout.iter().for_each(|&block| printer.number_block(block));
        printer
    }

    fn number_block(&mut self, block: Block) {
        let function = self.function;
        self.number(&function[block].params);
        for &inst in &function[block].insts {
            self.number(&function[inst].results);
            for nested in function[inst].op.blocks() {
                self.owners.insert(nested, inst);
                self.number_block(nested);
            }
        }
    }

    fn number(&mut self, values: &[Value]) {
        for &value in values {
            let next = self.values.len();
            self.values.entry(value).or_insert(next);
        }
    }

    fn write_function(&self, out: &mut fmt::Formatter, name: &str) -> fmt::Result {
        let function = self.function;
        write!(out, "fn {name}({})", self.definitions(function.params()))?;
        if !function.returns.is_empty() {
            write!(out, " -> {}", list(function.returns.iter().map(Type::to_string)))?;
        }
        if function.is_declaration() {
            return writeln!(out);
        }
        writeln!(out, " {{")?;
        for (slot, data) in &function.slots {
            writeln!(out, "  slot {slot} size {} align {}", data.size, data.align)?;
        }
        for &block in &function.layout {
            if block != function.entry() {
                writeln!(out, "{}:", self.label(block, self.definitions(&function[block].params)))?;
            }
            self.write_block(out, block, 2)?;
        }
        writeln!(out, "}}")
    }

    fn write_block(&self, out: &mut fmt::Formatter, block: Block, indent: usize) -> fmt::Result {
        let yields_nothing = |block: Block| matches!(&self.function[block].terminator, Terminator::Yield(values) if values.is_empty());
        for &inst in &self.function[block].insts {
            write!(out, "{:indent$}{}", "", self.inst(inst))?;
            for (opening, nested) in [" {", " else {"].iter().zip(self.function[inst].op.blocks()) {
                let is_empty = self.function[nested].insts.is_empty() && yields_nothing(nested);
                if !is_empty || *opening == " {" {
                    writeln!(out, "{opening}")?;
                    self.write_block(out, nested, indent + 2)?;
                    write!(out, "{:indent$}}}", "")?;
                }
            }
            writeln!(out)?;
        }
        if yields_nothing(block) && self.owners.contains_key(&block) {
            return Ok(());
        }
        writeln!(out, "{:indent$}{}", "", self.terminator(block))
    }

    fn inst(&self, inst: Inst) -> String {
        let data = &self.function[inst];
        let mut line = self.definitions(&data.results);
        if !line.is_empty() {
            line += " = ";
        }
        line += &mnemonic(data);
        let args: Vec<_> = (data.args.iter().enumerate())
            .map(|(index, &arg)| self.operand(arg, implied_by_inst(self.function, inst, index)))
            .collect();
        let location = match data.location {
            Location { line: 0, .. } => String::new(),
            Location { file: 0, line } => format!("at {line}"),
            Location { file, line } => format!("at {file}:{line}"),
        };
        let subject = match data.op {
            Op::SlotAddress(slot) => slot.to_string(),
            Op::GlobalAddress(id) => self.symbols.name(Symbol::Global(id)),
            Op::FunctionAddress(id) | Op::Call(id) => self.symbols.name(Symbol::Function(id)),
            _ => String::new(),
        };
        for part in [subject, self.arguments(&data.op, args), location] {
            if !part.is_empty() {
                line = line + " " + &part;
            }
        }
        line
    }

    fn arguments(&self, op: &Op, args: Vec<String>) -> String {
        let params = |body: Block| self.function[body].params.iter().enumerate();
        match *op {
            Op::Shuffle(ref picks) => format!("{} {picks:?}", list(args)),
            Op::Loop(body) if params(body).len() == args.len() => {
                let firsts = params(body)
                    .map(|(i, &param)| format!("{} = {}", self.definitions(&[param]), args[i]));
                format!("({})", list(firsts))
            }
            Op::ForItems(body) if params(body).len() == 3 && args.len() == 6 => {
                let ranges = params(body).map(|(i, &param)| {
                    format!("{} = {} to {}", self.operand(param, None), args[i], args[i + 3])
                });
                format!("({})", list(ranges))
            }
            _ => list(args),
        }
    }

    fn terminator(&self, block: Block) -> String {
        let terminator = &self.function[block].terminator;
        let implied = implied_by_terminator(self.function, block, self.owners.get(&block).copied());
        let mut operands = terminator.operands().zip(implied);
        let mut take = |count: usize| {
            list(operands.by_ref().take(count).map(|(value, ty)| self.operand(value, ty)))
        };
        let line = match terminator {
            Terminator::Jump(edge) => {
                format!("jump {}", self.label(edge.to, take(edge.args.len())))
            }
            Terminator::Branch { then, otherwise, hint, .. } => {
                let condition = take(1);
                let edges =
                    [then, otherwise].map(|edge| self.label(edge.to, take(edge.args.len())));
                format!("branch{} {condition}, {}", hint_suffix(*hint), list(edges))
            }
            Terminator::Return(values) => format!("return {}", take(values.len())),
            Terminator::Unreachable => "unreachable".into(),
            Terminator::Yield(values) => format!("yield {}", take(values.len())),
            Terminator::Repeat { next, results, .. } => {
                let (again, next, results) = (take(1), take(next.len()), take(results.len()));
                format!("repeat {again}{}{}", applied(" next", next), applied(" exit", results))
            }
        };
        line.trim_end().into()
    }

    fn label(&self, block: Block, args: String) -> String {
        let name = self.labels.get(&block).map_or(format!("?{block}"), |index| format!("b{index}"));
        if args.is_empty() { name } else { applied(&name, args) }
    }

    fn definitions(&self, values: &[Value]) -> String {
        let define = |&value| format!("{}: {}", self.operand(value, None), self.function.ty(value));
        list(values.iter().map(define))
    }

    /// A value that nothing in the function defines is marked with `?`.
    fn operand(&self, value: Value, implied: Option<Type>) -> String {
        let ty = self.function.ty(value);
        let literal = match (self.function.definition(value), self.values.get(&value)) {
            (Definition::Constant(bits), _) => spell(bits, ty),
            (Definition::Undefined, _) => "undef".into(),
            (_, Some(number)) => return format!("v{number}"),
            (_, None) => format!("?{value}"),
        };
        if implied == Some(ty) { literal } else { format!("{literal}:{ty}") }
    }
}

fn mnemonic(inst: &InstData) -> String {
    let mut text: String = match inst.op {
        Op::Unary(op) => op.word().into(),
        Op::Binary(op) => op.word().into(),
        Op::Ternary(op) => op.word().into(),
        Op::Compare(op) => op.word().into(),
        Op::Cast(op) => op.word().into(),
        Op::Select => "select".into(),
        Op::PtrAdd => "ptradd".into(),
        Op::Splat => "splat".into(),
        Op::Build => "build".into(),
        Op::Extract => "extract".into(),
        Op::Insert => "insert".into(),
        Op::Shuffle(_) => "shuffle".into(),
        Op::Reduce(op) => format!("reduce.{}", op.word()),
        Op::SlotAddress(_) | Op::GlobalAddress(_) | Op::FunctionAddress(_) => "address".into(),
        Op::Load(_) => "load".into(),
        Op::Store(_) => "store".into(),
        Op::MaskedLoad(_) => "masked_load".into(),
        Op::MaskedStore(_) => "masked_store".into(),
        Op::Gather(_) => "gather".into(),
        Op::Scatter(_) => "scatter".into(),
        Op::Atomic(Atomic::Exchange, _) => "exchange".into(),
        Op::Atomic(Atomic::Update(op), _) => format!("atomic.{}", op.word()),
        Op::CompareExchange(_) => "compare_exchange".into(),
        Op::Fence(ordering) => format!("fence.{}", ordering.word()),
        Op::MemCopy(_) => "memcopy".into(),
        Op::MemSet(_) => "memset".into(),
        Op::Prefetch => "prefetch".into(),
        Op::Call(_) => "call".into(),
        Op::CallIndirect => "call_indirect".into(),
        Op::Query(query, dimension) => {
            format!("{}.{}", query.word(), DIMENSIONS.get(usize::from(dimension)).unwrap_or(&"?"))
        }
        Op::Barrier => "barrier".into(),
        Op::Collective(Collective::Shuffle) => "sub_group.shuffle".into(),
        Op::Collective(Collective::Ballot) => "sub_group.ballot".into(),
        Op::Collective(Collective::Reduce(op, cluster)) => {
            format!("sub_group.reduce.{}.{cluster}", op.word())
        }
        Op::Collective(Collective::Scan(op)) => format!("sub_group.scan.{}", op.word()),
        Op::Collective(Collective::Barrier) => "sub_group.barrier".into(),
        Op::Print => "print".into(),
        Op::If { hint, .. } => format!("if{}", hint_suffix(hint)),
        Op::Loop(_) => "loop".into(),
        Op::ForItems(_) => "for_items".into(),
    };
    let access = inst.op.access().into_iter().flat_map(|access| {
        [
            access.ordering.map(|ordering| ordering.word().into()),
            access.volatile.then(|| "volatile".into()),
            (access.align != 1).then(|| format!("align{}", access.align)),
            access.class.map(|class| format!("class{}", class.0)),
        ]
    });
    let mut left = inst.flags;
    let flags = FLAGS.iter().map(|&(word, flag)| {
        left.contains(flag).then(|| {
            left = left & Flags(!flag.0);
            word.to_string()
        })
    });
    text.extend(access.chain(flags).flatten().map(|modifier| format!(".{modifier}")));
    text
}

fn hint_suffix(hint: Hint) -> &'static str {
    match hint {
        Hint::None => "",
        Hint::Likely => ".likely",
        Hint::Unlikely => ".unlikely",
    }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// `name(args)`, or nothing if there are no `args`.
fn applied(name: &str, args: String) -> String {
    if args.is_empty() { args } else { format!("{name}({args})") }
}

fn symbol_text(name: &str) -> String {
    let is_word = !name.is_empty() && name.bytes().all(is_word_character);
    format!("@{}", if is_word { name.into() } else { quoted(name.as_bytes()) })
}

fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => write!(text, "\\x{byte:02x}").expect("a string takes any text"),
        }
    }
    text + "\""
}

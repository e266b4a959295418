//! Writes a case's kernel as OpenCL C.

use std::fmt::{self, Display};

use heddle_ir::{Binary, Collective, Compare, Query, Space, Unary};

use crate::syntax::{Array, AtomicOp, Expr, Loop, Number, Operator, Stmt, Ty, Var};
use crate::syntax::{all_exprs, all_stmts};
use crate::{Case, KERNEL_NAME};

impl Case {
    pub fn opencl(&self) -> String {
        let exprs = all_exprs(&self.body);
        let mut lines = vec!["#pragma OPENCL FP_CONTRACT OFF".to_string()];
        let vars =
            self.params.iter().map(|param| param.0).chain(self.arrays.iter().map(|it| it.var));
        let mut types = exprs.iter().map(|expr| expr.ty).chain(vars.map(|var| var.ty));
        if types.any(|ty| ty.number == Number::Float(16)) {
            lines.push("#pragma OPENCL EXTENSION cl_khr_fp16 : enable".into());
        }
        lines.extend(
            self.helpers().map(|helper| format!("__attribute__((noinline)) {}", helper.opencl)),
        );
        let params = list(self.params.iter().map(|(var, _)| format!("{} {var}", var.ty)));
        lines.push(format!("kernel void {KERNEL_NAME}({params}) {{"));
        lines.extend(self.arrays.iter().map(|array| format!("    {array};")));
        let mut writer = Writer { lines, depth: 0, innermost: None };
        writer.block(&self.body);
        writer.lines.join("\n") + "\n}\n"
    }
}

struct Writer {
    lines: Vec<String>,
    depth: usize,
    /// The counter of the loop that `break` and `continue` refer to.
    innermost: Option<Var>,
}

impl Writer {
    fn line(&mut self, text: impl Display) {
        self.lines.push(format!("{}{text}", "    ".repeat(self.depth)));
    }

    fn block(&mut self, block: &[Stmt]) {
        self.depth += 1;
        block.iter().for_each(|stmt| self.stmt(stmt));
        self.depth -= 1;
    }

    fn stmt(&mut self, stmt: &Stmt) {
        let text = match stmt {
            Stmt::Let(var, value) if value.op == Operator::Undefined => format!("{} {var}", var.ty),
            Stmt::Let(var, value) => format!("{} {var} = {value}", var.ty),
            Stmt::Assign(var, value) => format!("{var} = {value}"),
            Stmt::SetLane(var, lane, value) => format!("{var}.s{lane:x} = {value}"),
            Stmt::Store(to, value) if to.ty.lanes == value.ty.lanes => {
                format!("{} = {value}", dereference(to))
            }
            Stmt::Store(to, value) => format!("vstore{}({value}, 0, {to})", value.ty.lanes),
            Stmt::Atomic { op, operands, result } => {
                let start = result.map_or(String::new(), |var| format!("{} {var} = ", var.ty));
                let prefix = if operands[0].ty.bits() == 64 { "atom" } else { "atomic" };
                format!("{start}{prefix}_{}({})", atomic_name(*op), list(operands))
            }
            Stmt::Copy { to, from, bytes } => format!("__builtin_memmove({to}, {from}, {bytes})"),
            Stmt::Clear { to, bytes } => format!("__builtin_memset({to}, 0, {bytes})"),
            Stmt::SubGroupBarrier => "sub_group_barrier(CLK_LOCAL_MEM_FENCE)".into(),
            Stmt::Barrier => "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)".into(),
            Stmt::If(condition, then, otherwise) => {
                self.line(format!("if ({condition}) {{"));
                self.block(then);
                if !otherwise.is_empty() {
                    self.line("} else {");
                    self.block(otherwise);
                }
                return self.line("}");
            }
            Stmt::For(it) => return self.for_loop(it),
            Stmt::Break(counter) if self.innermost == Some(*counter) => "break".into(),
            Stmt::Break(counter) => format!("goto after_{counter}"),
            Stmt::Continue(counter) if self.innermost == Some(*counter) => "continue".into(),
            Stmt::Continue(counter) => format!("goto next_{counter}"),
            Stmt::Return => "return".into(),
        };
        self.line(text + ";");
    }

    fn for_loop(&mut self, Loop { counter, start, condition, next, body, .. }: &Loop) {
        let inner_loops = all_stmts(body).into_iter().filter(|stmt| matches!(stmt, Stmt::For(_)));
        let within: Vec<_> = inner_loops.flat_map(|it| all_stmts(it.parts().1[0])).collect();
        let ty = counter.ty;
        self.line(format!("for ({ty} {counter} = {start}; {condition}; {counter} = {next}) {{"));
        let outer = self.innermost.replace(*counter);
        self.block(body);
        self.innermost = outer;
        if within.contains(&&Stmt::Continue(*counter)) {
            self.line(format!("next_{counter}:;"));
        }
        self.line("}");
        if within.contains(&&Stmt::Break(*counter)) {
            self.line(format!("after_{counter}:;"));
        }
    }
}

fn list(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn space_name(space: Space) -> String {
    format!("{space:?}").to_lowercase()
}

impl Display for Var {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", self.stem, self.id)
    }
}

impl Display for Ty {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(space) = self.space {
            return write!(out, "{} {}*", space_name(space), self.pointee());
        }
        let integer = |bits: u32| ["char", "short", "int", "long"][bits.ilog2() as usize - 3];
        match self.number {
            Number::Bool => write!(out, "bool"),
            Number::Signed(bits) => write!(out, "{}", integer(bits)),
            Number::Unsigned(bits) => write!(out, "u{}", integer(bits)),
            Number::Float(bits) => out.write_str(["half", "float", "double"][bits as usize / 32]),
        }?;
        if self.lanes > 1 { write!(out, "{}", self.lanes) } else { Ok(()) }
    }
}

impl Display for Array {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (Self { var, length }, element) = (self, self.var.ty.pointee());
        let space = var.ty.space.map_or(String::new(), space_name);
        write!(out, "{space} {element} {var}[{length}] __attribute__((aligned({})))", Self::ALIGN)?;
        if var.ty.space == Some(Space::Constant) {
            write!(out, " = {{{}}}", list(self.constants().map(|it| Expr::constant(element, it))))?;
        }
        Ok(())
    }
}

impl Display for Expr {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&spell(self).1)
    }
}

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Infix,
    Prefix,
    Postfix,
}

fn operand(expr: &Expr, needed: Binding) -> String {
    let (binding, text) = spell(expr);
    if binding >= needed { text } else { format!("({text})") }
}

fn dereference(pointer: &Expr) -> String {
    match (&pointer.op, &pointer.args[..]) {
        (Operator::Offset, [base, index]) => {
            format!("{}[{index}]", operand(base, Binding::Postfix))
        }
        _ => format!("{}[0]", operand(pointer, Binding::Postfix)),
    }
}

fn spell(Expr { op, ty, args }: &Expr) -> (Binding, String) {
    use Binding::*;
    let arg = |index: usize| operand(&args[index], Prefix);
    let call = |name: &str| (Postfix, format!("{name}({})", list(args)));
    // C computes in `int` with anything narrower.
    let is_promoted =
        ty.lanes == 1 && ty.space.is_none() && !ty.is_float() && matches!(ty.bits(), 8 | 16);
    let computed =
        |text| if is_promoted { (Prefix, format!("({ty})({text})")) } else { (Infix, text) };
    let infix = |symbol: &str| computed(format!("{} {symbol} {}", arg(0), arg(1)));
    match *op {
        Operator::Constant(value) => (Prefix, constant(*ty, value)),
        Operator::Variable(var) => (Postfix, var.to_string()),
        Operator::Query(
            query @ (Query::Dimensions | Query::SubGroupLane | Query::SubGroupId),
            _,
        ) => (Prefix, format!("(ulong)get_{}()", query_name(query))),
        Operator::Collective(collective) => (Postfix, collective_call(collective, args)),
        Operator::Query(query, axis) => (Postfix, format!("get_{}({axis})", query_name(query))),
        Operator::Unary(Unary::FNeg) => (Prefix, format!("-{}", operand(&args[0], Postfix))),
        Operator::Unary(Unary::Abs) => (Postfix, format!("as_{ty}(abs({}))", args[0])),
        Operator::Unary(op) => call(unary_name(op)),
        Operator::Binary(Binary::Mul) if is_promoted => {
            computed(format!("(uint){} * {}", arg(0), arg(1)))
        }
        Operator::Binary(op) => match binary_name(op) {
            name if name.starts_with(char::is_alphabetic) => call(name),
            symbol => infix(symbol),
        },
        Operator::Compare(op) => infix(compare_symbol(op)),
        Operator::Fma => call("fma"),
        Operator::Rotate => call("rotate"),
        Operator::Not => (Prefix, format!("!{}", arg(0))),
        Operator::And => infix("&&"),
        Operator::Or => infix("||"),
        Operator::Choose => computed(format!("{} ? {} : {}", arg(0), arg(1), arg(2))),
        Operator::Convert if ty.lanes > 1 && ty.space.is_none() => call(&format!("convert_{ty}")),
        Operator::Convert => (Prefix, format!("({ty}){}", arg(0))),
        Operator::Reinterpret => call(&format!("as_{ty}")),
        Operator::Build => (Prefix, format!("({ty})({})", list(args))),
        Operator::Swizzle(ref picks) => {
            let picks: String = picks.iter().map(|pick| format!("{pick:x}")).collect();
            (Postfix, format!("{}.s{picks}", operand(&args[0], Postfix)))
        }
        Operator::Offset => infix("+"),
        Operator::Load if ty.lanes == args[0].ty.lanes => (Postfix, dereference(&args[0])),
        Operator::Load => (Postfix, format!("vload{}(0, {})", ty.lanes, args[0])),
        Operator::Scramble => call("scramble"),
        Operator::Peek => call("peek"),
        Operator::Undefined => unreachable!("only a declaration has no value"),
        Operator::Uniform => spell(&args[0]),
    }
}

fn constant(ty: Ty, value: i64) -> String {
    let (bits, unused) = (ty.encode(value), 64 - ty.bits());
    let signed = (bits << unused) as i64 >> unused;
    match ty.number {
        _ if ty.lanes > 1 => format!("({ty})({})", constant(ty.with_lanes(1), value)),
        Number::Bool => (bits != 0).to_string(),
        Number::Float(16) => format!("(half){:?}f", value as f64 / 4.0),
        Number::Float(32) => format!("{:?}f", value as f64 / 4.0),
        Number::Float(_) => format!("{:?}", value as f64 / 4.0),
        Number::Unsigned(32) => format!("{bits}u"),
        Number::Unsigned(64) => format!("{bits}UL"),
        Number::Unsigned(_) => format!("({ty}){bits}"),
        Number::Signed(32) if signed == i32::MIN.into() => "INT_MIN".into(),
        Number::Signed(32) => signed.to_string(),
        Number::Signed(64) if signed == i64::MIN => "LONG_MIN".into(),
        Number::Signed(64) => format!("{signed}L"),
        Number::Signed(_) => format!("({ty}){signed}"),
    }
}

fn collective_call(collective: Collective, args: &[Expr]) -> String {
    let is_for_all = args[args.len() - 1].op == Operator::Constant(Collective::EVERY_LANE);
    let family = if is_for_all { "sub_group" } else { "sub_group_non_uniform" };
    let name = |op| match op {
        Binary::Add => "add",
        Binary::Xor => "xor",
        Binary::SMin | Binary::UMin => "min",
        _ => "max",
    };
    let value = &args[0];
    match collective {
        Collective::Shuffle => format!("sub_group_shuffle({value}, {})", args[1]),
        Collective::Ballot => format!("as_ulong(sub_group_ballot({value}).xy)"),
        Collective::Reduce(op, Collective::WHOLE) => {
            format!("{family}_reduce_{}({value})", name(op))
        }
        Collective::Reduce(op, cluster) => {
            format!("sub_group_clustered_reduce_{}({value}, {cluster})", name(op))
        }
        Collective::Scan(op) => format!("{family}_scan_exclusive_{}({value})", name(op)),
        Collective::Barrier => unreachable!("a barrier is a statement"),
    }
}

fn query_name(query: Query) -> &'static str {
    match query {
        Query::GlobalId => "global_id",
        Query::LocalId => "local_id",
        Query::GroupId => "group_id",
        Query::GlobalSize => "global_size",
        Query::LocalSize => "local_size",
        Query::GroupCount => "num_groups",
        Query::GlobalOffset => "global_offset",
        Query::Dimensions => "work_dim",
        Query::Launch => unreachable!("generated kernels ask only what OpenCL C can"),
        Query::SubGroupLane => "sub_group_local_id",
        Query::SubGroupId => "sub_group_id",
    }
}

fn unary_name(op: Unary) -> &'static str {
    match op {
        Unary::CountOnes => "popcount",
        Unary::LeadingZeros => "clz",
        Unary::FAbs => "fabs",
        Unary::Sqrt => "sqrt",
        Unary::Floor => "floor",
        Unary::RoundToEven => "rint",
        _ => unreachable!("{op:?} is not generated"),
    }
}

fn binary_name(op: Binary) -> &'static str {
    use Binary::*;
    match op {
        Add | FAdd => "+",
        Sub | FSub => "-",
        Mul | FMul => "*",
        SDiv | UDiv | FDiv => "/",
        SRem | URem => "%",
        And => "&",
        Or => "|",
        Xor => "^",
        Shl => "<<",
        LShr | AShr => ">>",
        SMin | UMin => "min",
        SMax | UMax => "max",
        SAddSat | UAddSat => "add_sat",
        SSubSat | USubSat => "sub_sat",
        FMin => "fmin",
        FMax => "fmax",
        CopySign => "copysign",
    }
}

fn compare_symbol(op: Compare) -> &'static str {
    use Compare::*;
    match op {
        Ne | Float { less: true, greater: true, .. } => "!=",
        SLe | ULe | Float { less: true, equal: true, .. } => "<=",
        SGe | UGe | Float { greater: true, equal: true, .. } => ">=",
        SLt | ULt | Float { less: true, .. } => "<",
        SGt | UGt | Float { greater: true, .. } => ">",
        Eq | Float { .. } => "==",
    }
}

fn atomic_name(op: AtomicOp) -> &'static str {
    match op {
        AtomicOp::Exchange => "xchg",
        AtomicOp::CompareExchange => "cmpxchg",
        AtomicOp::Update(Binary::Add) => "add",
        AtomicOp::Update(Binary::Sub) => "sub",
        AtomicOp::Update(Binary::And) => "and",
        AtomicOp::Update(Binary::Or) => "or",
        AtomicOp::Update(Binary::Xor) => "xor",
        AtomicOp::Update(op) => binary_name(op),
    }
}

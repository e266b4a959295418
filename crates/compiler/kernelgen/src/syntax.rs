//! The syntax tree: a part of OpenCL C in which every conversion is written out.

use heddle_ir::{Binary, Collective, Compare, Query, Space, Type, Unary};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Bool,
    Signed(u32),
    Unsigned(u32),
    Float(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ty {
    pub number: Number,
    pub lanes: u32,
    /// Set for a pointer to the type that the other fields describe.
    pub space: Option<Space>,
}

impl Ty {
    pub const BOOL: Self = Self::of(Number::Bool);
    pub const UCHAR: Self = Self::of(Number::Unsigned(8));
    pub const INT: Self = Self::of(Number::Signed(32));
    pub const UINT: Self = Self::of(Number::Unsigned(32));
    pub const LONG: Self = Self::of(Number::Signed(64));
    pub const ULONG: Self = Self::of(Number::Unsigned(64));

    pub const fn of(number: Number) -> Self {
        Self { number, lanes: 1, space: None }
    }

    pub fn with_lanes(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    pub fn pointer(self, space: Space) -> Self {
        Self { space: Some(space), ..self }
    }

    pub fn pointee(self) -> Self {
        Self { space: None, ..self }
    }

    pub fn unsigned(self) -> Self {
        Self { number: Number::Unsigned(self.bits()), ..self }
    }

    /// The bits of one lane.
    pub fn bits(self) -> u32 {
        match self.number {
            Number::Bool => 1,
            Number::Signed(bits) | Number::Unsigned(bits) | Number::Float(bits) => bits,
        }
    }

    /// The size of the value, or of what is pointed to. Memory holds no vectors of three.
    pub fn bytes(self) -> u32 {
        self.bits() / 8 * self.lanes
    }

    pub fn is_signed(self) -> bool {
        matches!(self.number, Number::Signed(_))
    }

    pub fn is_float(self) -> bool {
        matches!(self.number, Number::Float(_))
    }

    /// Whether overflow is undefined.
    pub fn must_not_wrap(self) -> bool {
        self.is_signed() && (self.bits() >= 32 || self.lanes > 1)
    }

    pub fn in_ir(self) -> Type {
        let element = match (self.space, self.number) {
            (Some(space), _) => return Type::ptr(space),
            (_, Number::Float(16)) => Type::F16,
            (_, Number::Float(32)) => Type::F32,
            (_, Number::Float(_)) => Type::F64,
            _ => Type::int(self.bits()),
        };
        element.with_lanes(self.lanes)
    }

    /// The bits of a lane of [`Operator::Constant`].
    pub fn encode(self, constant: i64) -> u64 {
        let quarters = constant as f64 / 4.0;
        match self.number {
            Number::Float(bits) => encode_float(quarters, bits),
            _ => constant as u64 & u64::MAX >> (64 - self.bits()),
        }
    }
}

pub fn encode_float(number: f64, bits: u32) -> u64 {
    match bits {
        16 => half::f16::from_f64(number).to_bits().into(),
        32 => (number as f32).to_bits().into(),
        _ => number.to_bits(),
    }
}

/// A parameter, a variable or an array, which stands for a pointer to its first element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Var {
    pub stem: &'static str,
    /// Unique in the kernel.
    pub id: u32,
    pub ty: Ty,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub op: Operator,
    pub ty: Ty,
    pub args: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operator {
    /// In every lane. A float counts in quarters.
    Constant(i64),
    /// What a variable holds before it is assigned.
    Undefined,
    Variable(Var),
    Query(Query, u8),
    /// Its operands are those of the IR.
    Collective(Collective),
    Unary(Unary),
    /// An operation of the sign that the type has.
    Binary(Binary),
    Compare(Compare),
    Fma,
    Rotate,
    Not,
    And,
    Or,
    /// `condition ? a : b`.
    Choose,
    /// Between numbers with equal lanes, or between pointers into one space.
    Convert,
    /// Between integer types of one size.
    Reinterpret,
    /// A vector from one scalar, or from one for each lane.
    Build,
    Swizzle(Vec<u32>),
    /// `pointer + index`.
    Offset,
    /// `*pointer`, or `vloadn` if the result has more lanes.
    Load,
    /// Calls a function from `uint` to `uint` that is not inlined.
    Scramble,
    /// Calls a function that is not inlined and reads a private `uint`.
    Peek,
    /// Its operand, which happens to be the same in a whole group. The shrinker keeps it intact.
    Uniform,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    Let(Var, Expr),
    Assign(Var, Expr),
    SetLane(Var, u32, Expr),
    /// `*pointer = value`, or `vstoren` if the value has more lanes.
    Store(Expr, Expr),
    /// The operands are a pointer and the operation's values. `result` is declared here.
    Atomic {
        op: AtomicOp,
        operands: Vec<Expr>,
        result: Option<Var>,
    },
    /// The two may overlap.
    Copy {
        to: Expr,
        from: Expr,
        bytes: u32,
    },
    Clear {
        to: Expr,
        bytes: u32,
    },
    Barrier,
    SubGroupBarrier,
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    For(Box<Loop>),
    /// Leaves the loop with this counter.
    Break(Var),
    Continue(Var),
    Return,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AtomicOp {
    Update(Binary),
    Exchange,
    CompareExchange,
}

/// `for (counter = start; condition; counter = next) body`.
#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub counter: Var,
    pub start: Expr,
    pub condition: Expr,
    pub next: Expr,
    pub body: Vec<Stmt>,
    /// Whether the IR tests before the loop and at its end, as LLVM prefers, or at its top.
    pub is_rotated: bool,
}

/// Private, local or constant, as its variable's type says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Array {
    pub var: Var,
    pub length: u32,
}

impl Array {
    pub const ALIGN: u32 = 32;

    /// The elements of a constant array.
    pub fn constants(self) -> impl Iterator<Item = i64> {
        (0..i64::from(self.length)).map(|index| (index * index * 7 + 3) % 101)
    }
}

/// Lists the parts of a statement, borrowed as the statement is.
macro_rules! parts {
    ($stmt:expr, $iter:ident, $($borrow:tt)+) => {
        match $stmt {
            Stmt::Let(_, value) | Stmt::Assign(_, value) | Stmt::SetLane(_, _, value)
            | Stmt::Clear { to: value, .. } => (vec![value], vec![]),
            Stmt::Store(to, from) | Stmt::Copy { to, from, .. } => (vec![to, from], vec![]),
            Stmt::Atomic { operands, .. } => (operands.$iter().collect(), vec![]),
            Stmt::If(condition, then, otherwise) => (vec![condition], vec![then, otherwise]),
            Stmt::For(it) => {
                let Loop { start, condition, next, body, .. } = $($borrow)+ **it;
                (vec![start, condition, next], vec![body])
            }
            Stmt::Barrier | Stmt::SubGroupBarrier | Stmt::Break(_) | Stmt::Continue(_)
            | Stmt::Return => (vec![], vec![]),
        }
    };
}

impl Stmt {
    /// The statement's own expressions, and its nested blocks.
    pub fn parts(&self) -> (Vec<&Expr>, Vec<&Vec<Stmt>>) {
        parts!(self, iter, &)
    }

    pub fn parts_mut(&mut self) -> (Vec<&mut Expr>, Vec<&mut Vec<Stmt>>) {
        parts!(self, iter_mut, &mut)
    }

    pub fn declared(&self) -> Option<Var> {
        match self {
            Self::Let(var, _) => Some(*var),
            Self::Atomic { result, .. } => *result,
            Self::For(it) => Some(it.counter),
            _ => None,
        }
    }

    pub fn assigned(&self) -> Option<Var> {
        match self {
            Self::Assign(var, _) | Self::SetLane(var, ..) => Some(*var),
            _ => None,
        }
    }
}

/// The statements of `block` and those nested in them.
pub fn all_stmts(block: &[Stmt]) -> Vec<&Stmt> {
    let nested = |stmt| Stmt::parts(stmt).1.into_iter().flat_map(|block| all_stmts(block));
    block.iter().flat_map(|stmt| [stmt].into_iter().chain(nested(stmt))).collect()
}

/// Every expression and subexpression of `block`.
pub fn all_exprs(block: &[Stmt]) -> Vec<&Expr> {
    all_stmts(block).into_iter().flat_map(|stmt| stmt.parts().0).flat_map(Expr::all).collect()
}

/// Each use of a variable in `block`.
pub fn mentioned(block: &[Stmt]) -> Vec<Var> {
    let read = all_exprs(block).into_iter().filter_map(|expr| match expr.op {
        Operator::Variable(var) => Some(var),
        _ => None,
    });
    let named = all_stmts(block).into_iter().filter_map(|stmt| match *stmt {
        Stmt::Break(var) | Stmt::Continue(var) => Some(var),
        _ => stmt.assigned(),
    });
    read.chain(named).collect()
}

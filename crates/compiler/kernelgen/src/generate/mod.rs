//! Makes a case from a seed.
//!
//! A kernel computes its ids, updates a few accumulators in generated statements, and stores them.
//! It avoids races by writing only cells that the work-item owns, by atomics that commute, and by
//! barriers between the writes and the reads of shared arrays.

mod atomics;
mod control;
mod group;
mod index;
mod launch;
mod loops;
mod memory;
mod private;
mod sub_group;
mod value;
mod variables;

use fastrand::Rng;
use heddle_ir::Binary;

use self::index::Index;
use self::launch::Ids;
use self::memory::{Cells, Region};
use crate::case::Input;
use crate::shrink::tidy;
use crate::syntax::{Expr, Stmt, Ty, Var};
use crate::{Case, Expected};

/// The first case of the seed that the oracle accepts.
pub fn generate(seed: u64) -> (Case, Expected) {
    let mut random = Rng::with_seed(seed);
    loop {
        let case = attempt(random.fork());
        if let Ok(expected) = case.expected() {
            let trimmed = case.trimmed(&expected);
            // A pointer that is compared but never followed may need the bytes that were cut.
            return trimmed.expected().map_or((case, expected), |expected| (trimmed, expected));
        }
    }
}

fn attempt(mut random: Rng) -> Case {
    let range = launch::range(&mut random);
    let mut generator = Generator {
        case: Case { params: vec![], arrays: vec![], body: vec![], buffers: vec![], range },
        index_ty: [Ty::INT, Ty::INT, Ty::UINT, Ty::UINT, Ty::LONG, Ty::ULONG][random.usize(..6)],
        budget: if launch::is_large(&range) { random.i32(1..3) } else { random.i32(1..10) },
        random,
        next_id: 0,
        ids: Ids::default(),
        inputs: Vec::new(),
        outputs: Vec::new(),
        scope: Scope::default(),
        has_collectives: false,
    };
    generator.kernel();
    tidy(&mut generator.case);
    generator.case
}

struct Generator {
    random: Rng,
    /// Its body is the block being filled.
    case: Case,
    next_id: u32,
    /// The type of every [`Index`].
    index_ty: Ty,
    /// How many more statements the kernel should get.
    budget: i32,
    ids: Ids,
    /// Pointers to buffers that nothing writes, which grow to fit their uses.
    inputs: Vec<Var>,
    outputs: Vec<Cells>,
    scope: Scope,
    has_collectives: bool,
}

/// What statements can use and do at one place.
#[derive(Clone, Default)]
struct Scope {
    variables: Vec<Variable>,
    indices: Vec<Index>,
    /// Arrays whose elements all have values, and can be read.
    regions: Vec<Region>,
    /// The enclosing loops, and whether barriers in them need every work-item to stay in step.
    loops: Vec<(Var, bool)>,
    /// Whether all work-items of a group get here together, and may meet at a barrier.
    is_convergent: bool,
    /// Whether a work-item may return on its own.
    may_return: bool,
    /// How often a work-item may get here.
    trips: i64,
    depth: u32,
}

#[derive(Clone, Copy)]
struct Variable {
    var: Var,
    /// A uniform variable is assigned only in convergent code.
    is_uniform: bool,
}

/// Whether an expression may differ between the work-items of a group.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Uniform,
    Varying,
}

impl Generator {
    fn kernel(&mut self) {
        let has_barriers = self.chance(40);
        let sees_groups = has_barriers || self.chance(25);
        self.has_collectives = has_barriers && self.chance(35);
        self.declare_ids(sees_groups);
        // Leaving before a barrier is undefined in OpenCL, but programs do it and expect it to work.
        let may_return = !has_barriers || self.chance(8);
        (self.scope.is_convergent, self.scope.may_return) = (has_barriers, may_return);
        self.scope.trips = 1;

        let body = |this: &mut Self| {
            let accumulators: Vec<_> =
                (0..this.random.u8(1..3)).map(|_| this.accumulator()).collect();
            if has_barriers {
                this.group_statement();
            }
            while this.budget > 0 {
                this.statement();
            }
            (this.scope.is_convergent, this.scope.may_return) = (false, true);
            for (var, cells) in accumulators {
                match this.chance(15) {
                    true => this.guarded(|this| this.store_cell(&cells, var.into())),
                    false => this.store_cell(&cells, var.into()),
                }
            }
        };
        if !has_barriers && self.chance(45) { self.guarded(body) } else { body(self) }
    }

    fn accumulator(&mut self) -> (Var, Cells) {
        let ty = self.value_type();
        let first = self.value(ty, Shape::Varying, 1);
        let var = self.declare("sum", first);
        self.scope.variables.push(Variable { var, is_uniform: false });
        (var, self.new_output(ty))
    }

    /// Folds `value` into a variable in a way that keeps both visible.
    fn accumulate(&mut self, value: Expr) {
        let varying: Vec<_> = self.scope.variables.iter().filter(|it| !it.is_uniform).collect();
        let reach = if self.random.bool() { 1 } else { varying.len() };
        let var = varying[self.random.usize(..reach)].var;
        let (old, value) = (Expr::from(var), self.convert(value, var.ty));
        let new = match self.random.u8(..4) {
            0 if !var.ty.is_float() => old ^ value,
            1 => old.wrapping(Binary::Mul, Expr::constant(var.ty, 3)).wrapping(Binary::Add, value),
            _ => old.wrapping(Binary::Add, value),
        };
        self.push(Stmt::Assign(var, new));
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())].clone()
    }

    fn push(&mut self, stmt: Stmt) {
        self.case.body.push(stmt);
    }

    fn new_var(&mut self, stem: &'static str, ty: Ty) -> Var {
        self.next_id += 1;
        Var { stem, id: self.next_id, ty }
    }

    fn declare(&mut self, stem: &'static str, value: Expr) -> Var {
        let var = self.new_var(stem, value.ty);
        self.push(Stmt::Let(var, value));
        var
    }

    fn parameter(&mut self, stem: &'static str, ty: Ty, input: Input) -> Var {
        let var = self.new_var(stem, ty);
        self.case.params.push((var, input));
        var
    }

    /// The statements that `fill` pushes, in a scope of their own.
    fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> Vec<Stmt> {
        let (scope, outer) = (self.scope.clone(), std::mem::take(&mut self.case.body));
        self.scope.depth += 1;
        fill(self);
        self.scope = scope;
        std::mem::replace(&mut self.case.body, outer)
    }

    /// `if (condition) { ... }` for a condition that may vary.
    fn when(&mut self, condition: Expr, fill: impl FnOnce(&mut Self)) {
        let then = self.nested(|this| {
            this.scope.is_convergent = false;
            fill(this);
        });
        self.push(Stmt::If(condition, then, Vec::new()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// If the oracle refused many attempts, some kind of kernel would silently never be tested.
    #[test]
    fn nearly_every_attempt_is_defined() {
        let refusals = (0..300).filter_map(|seed| {
            let case = attempt(Rng::with_seed(seed));
            case.expected().err().map(|fault| format!("seed {seed}: {fault}"))
        });
        let refusals: Vec<_> = refusals.collect();
        assert!(refusals.len() < 15, "{}", refusals.join("\n"));
    }

    #[test]
    fn the_ir_of_every_case_reads_back() {
        for seed in 0..50 {
            let text = generate(seed).0.ir().module.to_string();
            assert_eq!(heddle_ir::parse(&text).unwrap().to_string(), text, "seed {seed}");
        }
    }

    #[test]
    fn some_cases_have_each_kind_of_collective() {
        let text: String = (0..150).map(|seed| generate(seed).0.ir().module.to_string()).collect();
        for kind in ["shuffle", "ballot", "reduce", "scan", "barrier"] {
            assert!(text.contains(&format!("sub_group.{kind}")), "{kind}");
        }
    }

    #[test]
    fn a_seed_gives_one_case() {
        assert_eq!(generate(7).0, generate(7).0);
        assert_ne!(generate(7).0, generate(8).0);
    }
}

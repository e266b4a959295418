//! Makes a failing case smaller, one edit at a time. An edit may spoil the kernel; the oracle tells.

use crate::Case;
use crate::case::Input;
use crate::syntax::{Expr, Operator, Stmt, all_stmts, mentioned};

/// Applies edits for as long as one gives a case that `still_fails`.
pub fn shrink(mut case: Case, mut still_fails: impl FnMut(&Case) -> bool) -> Case {
    let mut has_shrunk = true;
    while std::mem::take(&mut has_shrunk) {
        for edit in [edit_statement, edit_range, edit_expression] {
            let mut turn = 0;
            loop {
                let mut candidate = case.clone();
                if !edit(&mut candidate, &mut Picker { skip: turn }) {
                    break;
                }
                if tidy(&mut candidate) && still_fails(&candidate) {
                    (case, has_shrunk) = (candidate, true);
                } else {
                    turn += 1;
                }
            }
        }
    }
    case
}

/// Lets a number of possible edits pass, and picks the next.
struct Picker {
    skip: usize,
}

impl Picker {
    /// Replaces `place` with one of `options`, if its turn has come.
    fn replace<T>(&mut self, place: &mut T, options: Vec<T>) -> bool {
        let count = options.len();
        let chosen = options.into_iter().nth(self.skip);
        self.skip = self.skip.saturating_sub(count);
        chosen.map(|chosen| *place = chosen).is_some()
    }
}

fn edit_statement(case: &mut Case, picker: &mut Picker) -> bool {
    fn edit(block: &mut Vec<Stmt>, picker: &mut Picker) -> bool {
        // Going backwards removes uses before their declarations.
        (0..block.len()).rev().any(|index| {
            let mut replacements = vec![Vec::new()];
            match &block[index] {
                Stmt::If(_, then, otherwise) => {
                    replacements.extend(
                        [then, otherwise].into_iter().filter(|arm| !arm.is_empty()).cloned(),
                    );
                }
                Stmt::For(it) => {
                    let first = Stmt::Let(it.counter, it.start.clone());
                    replacements.push([&[first], &it.body[..]].concat());
                }
                _ => {}
            }
            let splice =
                |middle: Vec<Stmt>| [&block[..index], &middle, &block[index + 1..]].concat();
            let options = replacements.into_iter().map(splice).collect();
            picker.replace(block, options)
                || block[index].parts_mut().1.into_iter().any(|nested| edit(nested, picker))
        })
    }
    edit(&mut case.body, picker)
}

fn edit_expression(case: &mut Case, picker: &mut Picker) -> bool {
    fn edit(expr: &mut Expr, picker: &mut Picker) -> bool {
        let ty = expr.ty;
        let has_constants = ty.space.is_none() && (ty.bits() > 1 || ty.lanes == 1);
        let constants = [0, 1].into_iter().filter(|_| !matches!(expr.op, Operator::Constant(_)));
        let mut options: Vec<_> =
            constants.filter(|_| has_constants).map(|value| Expr::constant(ty, value)).collect();
        if expr.op == Operator::Uniform {
            return picker.replace(expr, options);
        }
        fn nearest<'e>(expr: &'e Expr, wanted: &Expr) -> Vec<&'e Expr> {
            let inside = |arg: &'e Expr| match arg.op {
                _ if arg.ty == wanted.ty => vec![arg],
                Operator::Uniform => Vec::new(),
                _ => nearest(arg, wanted),
            };
            expr.args.iter().flat_map(inside).collect()
        }
        options.extend(nearest(expr, expr).into_iter().cloned());
        picker.replace(expr, options) || expr.args.iter_mut().any(|arg| edit(arg, picker))
    }
    fn edit_block(block: &mut [Stmt], picker: &mut Picker) -> bool {
        block.iter_mut().rev().any(|stmt| {
            let (exprs, blocks) = stmt.parts_mut();
            exprs.into_iter().any(|expr| edit(expr, picker))
                || blocks.into_iter().any(|block| edit_block(block, picker))
        })
    }
    edit_block(&mut case.body, picker)
}

fn edit_range(case: &mut Case, picker: &mut Picker) -> bool {
    let range = &mut case.range;
    let offsets = range.global_offset.iter_mut().map(|offset| (offset, 0));
    let sizes = range.group_count.iter_mut().chain(&mut range.local_size).map(|size| (size, 1));
    offsets.chain(sizes).any(|(number, least)| {
        let smaller = [least, *number / 2].into_iter().filter(|it| (least..*number).contains(it));
        let options = smaller.collect();
        picker.replace(number, options)
    })
}

/// Drops the parameters, arrays and buffers that nothing uses. False if a name has lost its meaning.
pub fn tidy(case: &mut Case) -> bool {
    let (stmts, used) = (all_stmts(&case.body), mentioned(&case.body));
    case.params.retain(|(var, _)| used.contains(var));
    case.arrays.retain(|array| used.contains(&array.var));
    let (old, mut kept) = (std::mem::take(&mut case.buffers), Vec::new());
    for (_, input) in &mut case.params {
        if let Input::Buffer { index, .. } = input {
            if !kept.contains(index) {
                kept.push(*index);
                case.buffers.push(old[*index].clone());
            }
            *index = kept.iter().take_while(|&it| it != index).count();
        }
    }
    let outside =
        case.params.iter().map(|param| param.0).chain(case.arrays.iter().map(|it| it.var));
    let declared: Vec<_> = outside.chain(stmts.iter().filter_map(|stmt| stmt.declared())).collect();
    let has_target = |jump: &&Stmt| match jump {
        Stmt::Break(counter) | Stmt::Continue(counter) => {
            stmts.iter().any(|stmt| matches!(stmt, Stmt::For(it) if it.counter == *counter))
        }
        _ => true,
    };
    used.iter().all(|var| declared.contains(var)) && stmts.iter().all(has_target)
}

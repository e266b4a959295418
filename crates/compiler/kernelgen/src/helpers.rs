//! The functions that kernels call, in both languages.

use crate::Case;
use crate::syntax::{Operator, all_exprs};

pub struct Helper {
    pub op: Operator,
    pub opencl: &'static str,
    pub ir: &'static str,
}

const HELPERS: [Helper; 2] = [
    Helper {
        op: Operator::Scramble,
        opencl: "uint scramble(uint x) { return x * 40503 ^ x >> 7; }",
        ir: "fn @scramble(x: i32) -> i32 {
            product = mul x, 40503
            high = lshr x, 7
            mixed = xor product, high
            return mixed
        }\n",
    },
    Helper {
        op: Operator::Peek,
        opencl: "uint peek(private uint* p) { return *p; }",
        ir: "fn @peek(p: private*) -> i32 {
            value: i32 = load.align4 p
            return value
        }\n",
    },
];

impl Case {
    /// Those that the kernel calls.
    pub(crate) fn helpers(&self) -> impl Iterator<Item = Helper> {
        let exprs = all_exprs(&self.body);
        HELPERS.into_iter().filter(move |helper| exprs.iter().any(|expr| expr.op == helper.op))
    }
}

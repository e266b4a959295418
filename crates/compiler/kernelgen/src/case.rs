//! A kernel with everything that it needs to run.

use std::fmt;

use heddle_ir::interpret::NdRange;

use crate::syntax::{Array, Stmt, Ty, Var};

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub(crate) params: Vec<(Var, Input)>,
    pub(crate) arrays: Vec<Array>,
    pub(crate) body: Vec<Stmt>,
    pub buffers: Vec<Buffer>,
    pub(crate) range: NdRange,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Input {
    /// Read as a constant of the parameter's type.
    Number(i64),
    Buffer {
        index: usize,
        offset: u64,
    },
    Local {
        bytes: u64,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    pub(crate) element: Ty,
    pub bytes: Vec<u8>,
    /// How many bytes that nothing touches lie between the two halves of `bytes`.
    pub gap: u64,
    pub is_written: bool,
    /// The most that the kernel takes for granted.
    pub align: u32,
}

impl Buffer {
    pub fn size(&self) -> u64 {
        self.bytes.len() as u64 + self.gap
    }

    /// The bytes before the gap, and those after it.
    pub fn halves(&self) -> (&[u8], &[u8]) {
        self.bytes.split_at(self.bytes.len() / 2)
    }
}

impl Case {
    pub(crate) fn has_aliases(&self) -> bool {
        let users = |buffer| {
            let uses =
                |input: &Input| matches!(*input, Input::Buffer { index, .. } if index == buffer);
            self.params.iter().filter(|(_, input)| uses(input)).count()
        };
        (0..self.buffers.len()).any(|buffer| users(buffer) > 1)
    }
}

/// The source, with the launch and the arguments in comments.
impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let NdRange { dimensions, global_offset, local_size, group_count } = self.range;
        writeln!(
            out,
            "// {dimensions}D, offset {global_offset:?}, {group_count:?} groups of {local_size:?}"
        )?;
        for &(var, input) in &self.params {
            match input {
                Input::Number(value) if var.ty.is_float() => writeln!(out, "// {var} = {value}/4"),
                Input::Number(value) => writeln!(out, "// {var} = {value}"),
                Input::Buffer { index, offset } => {
                    let size = self.buffers[index].size();
                    writeln!(out, "// {var} = byte {offset} of buffer {index}, which has {size}")
                }
                Input::Local { bytes } => writeln!(out, "// {var} = {bytes} local bytes"),
            }?;
        }
        out.write_str(&self.opencl())
    }
}

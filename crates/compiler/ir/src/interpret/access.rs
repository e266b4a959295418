//! The instructions that touch memory.

use super::arithmetic::Arithmetic;
use super::frame::Frame;
use super::lane::{Byte, Lane, pack, unpack};
use super::memory::check_alignment;
use super::{Machine, Problem};
use crate::{Access, Atomic, Flags, InstData, Op, Type};

impl Machine<'_> {
    /// Runs an instruction that has an `access`, and appends its results to `out`.
    pub(super) fn access(
        &mut self,
        frame: &Frame,
        inst: &InstData,
        access: Access,
        out: &mut Vec<Lane>,
    ) -> Result<(), Problem> {
        let arg = |index: usize| frame.get(inst.args[index]);
        let ty = frame.function.ty(*inst.results.first().unwrap_or_else(|| &inst.args[1]));
        let address = || arg(0)[0].address();
        // The address of one lane of a masked access, and what is promised about it.
        let lane_at = |index: usize| {
            if matches!(inst.op, Op::Gather(_) | Op::Scatter(_)) {
                return Ok((arg(0)[index].address()?, access));
            }
            check_alignment(address()?, access.align)?;
            let offset = index as u64 * u64::from(ty.element().bytes());
            Ok::<_, Problem>((address()?.wrapping_add(offset), Access { align: 1, ..access }))
        };
        match inst.op {
            Op::Load(_) => self.load((address()?, access), ty, out)?,
            Op::Store(_) => self.store((address()?, access), ty, arg(1))?,
            Op::MaskedLoad(_) | Op::Gather(_) => {
                for (index, mask) in arg(1).iter().enumerate() {
                    match mask.is_true("a mask")? {
                        true => self.load(lane_at(index)?, ty.element(), out)?,
                        false => out.push(self.noise.lane(ty)),
                    }
                }
            }
            Op::MaskedStore(_) | Op::Scatter(_) => {
                for (index, mask) in arg(2).iter().enumerate() {
                    if mask.is_true("a mask")? {
                        self.store(lane_at(index)?, ty.element(), &arg(1)[index..=index])?;
                    }
                }
            }
            Op::Atomic(op, _) => {
                self.load((address()?, access), ty, out)?;
                let math = Arithmetic { flags: Flags::NONE, from: ty, to: ty };
                let new = match op {
                    Atomic::Exchange => arg(1)[0],
                    Atomic::Update(op) => math.binary(op, out[0], arg(1)[0], &mut self.noise),
                };
                self.store((address()?, access), ty, &[new])?;
            }
            Op::CompareExchange(_) => {
                self.load((address()?, access), ty, out)?;
                let role = "a compared value";
                let is_expected = out[0].defined(role)? == arg(1)[0].defined(role)?;
                if is_expected {
                    self.store((address()?, access), ty, arg(2))?;
                }
                out.push(Lane::of(is_expected));
            }
            Op::MemCopy(_) | Op::MemSet(_) if arg(2)[0].defined("a size")? == 0 => {}
            Op::MemCopy(_) => {
                let size = arg(2)[0].bits as u64;
                let bytes = self.memory.touch(arg(1)[0].address()?, size, access, false)?.to_vec();
                self.memory.touch(address()?, size, access, true)?.copy_from_slice(&bytes);
            }
            Op::MemSet(_) => {
                let mut byte = [Byte::default()];
                pack(arg(1), 8, &mut byte);
                self.memory.touch(address()?, arg(2)[0].bits as u64, access, true)?.fill(byte[0]);
            }
            _ => unreachable!("{:?} has no access", inst.op),
        }
        Ok(())
    }

    fn load(&mut self, at: (u64, Access), ty: Type, out: &mut Vec<Lane>) -> Result<(), Problem> {
        unpack(self.memory.touch(at.0, ty.bytes().into(), at.1, false)?, ty, out);
        Ok(())
    }

    fn store(&mut self, at: (u64, Access), ty: Type, lanes: &[Lane]) -> Result<(), Problem> {
        pack(lanes, ty.element_bits(), self.memory.touch(at.0, ty.bytes().into(), at.1, true)?);
        Ok(())
    }
}

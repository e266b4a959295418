//! Masked loads and stores, gathers and scatters: one instruction where the target has it.

use heddle_abi::Target;
use heddle_ir::{Access, InstData, Op};

use super::Form;
use super::addresses::Addresses;
use super::function::Emitter;
use super::tables::Table;
use crate::handle::{IntPredicate::*, Opcode::*, Type, Value};

const PAGE_BYTES: i64 = 4096;

/// Any of the four operations.
#[derive(Clone, Copy)]
pub struct Transfer<'m> {
    pub addresses: Addresses<'m>,
    pub ty: Type<'m>,
    /// What a store writes; `None` for a load.
    pub stored: Option<Value<'m>>,
    pub mask: Value<'m>,
    pub access: Access,
}

impl<'m> Emitter<'_, '_, 'm> {
    /// Gives what a load reads.
    pub(super) fn masked(&mut self, inst: &InstData, access: Access) -> Option<Value<'m>> {
        let args = self.values(&inst.args);
        let addresses = match inst.op {
            Op::Gather(_) | Op::Scatter(_) if args[0].ty().is_vector() => {
                self.scattered_addresses(inst.args[0])
            }
            _ => Addresses::Consecutive(args[0]),
        };
        let stored = inst.results.is_empty().then(|| args[1]);
        let ty = stored.map_or_else(|| self.ty(inst.results[0]), Value::ty);
        let transfer = Transfer { addresses, ty, stored, mask: args[args.len() - 1], access };

        if let Some(table) = Table::of(transfer) {
            return self.look_up(table, transfer);
        }
        let is_unmasked = transfer.mask == transfer.mask.ty().int(-1);
        let is_one_block = matches!(addresses, Addresses::Consecutive(_))
            && (access.is_plain() || !ty.is_vector());
        let may_read_all =
            stored.is_none() && access.is_plain() && matches!(self.form, Form::Native(_));
        match (is_one_block, is_unmasked) {
            (true, true) => self.whole_block(transfer),
            _ if self.has_instruction(transfer) => self.masked_instruction(transfer),
            (true, false) if may_read_all => {
                let bytes = self.source.ty(inst.results[0]).bytes();
                let is_readable = self.is_readable(args[0], bytes, transfer.mask);
                self.quickly_or_by_lanes(is_readable, transfer, |this| {
                    this.whole_block(transfer).map(|block| this.b.freeze(block))
                })
            }
            // Masks are often full, and then the loop would be many times slower.
            (true, false) => {
                self.quickly_or_by_lanes(self.every_lane(transfer.mask), transfer, |this| {
                    this.whole_block(transfer)
                })
            }
            (false, true) => self.every_lane_in_line(transfer),
            (false, false) => self.loop_over_lanes(transfer),
        }
    }

    fn has_instruction(&self, transfer: Transfer<'m>) -> bool {
        let lanes = transfer.ty.lanes();
        let is_consecutive = matches!(transfer.addresses, Addresses::Consecutive(_));
        let needs = match (transfer.ty.element_bits(), is_consecutive, transfer.stored) {
            (_, false, _) if lanes < 4 || !lanes.is_power_of_two() => return false,
            (Some(32 | 64), true, _) | (Some(32 | 64), false, None) => Target::Avx2,
            (Some(32 | 64), false, Some(_)) | (Some(8 | 16), true, _) => Target::Avx512,
            _ => return false,
        };
        lanes > 1 && transfer.access.is_plain() && self.form.reaches(needs)
    }

    fn masked_instruction(&self, transfer: Transfer<'m>) -> Option<Value<'m>> {
        let Transfer { addresses, ty, stored, mask, access } = transfer;
        let (pointer, load, store) = match addresses {
            Addresses::Consecutive(start) => (start, "masked.load", "masked.store"),
            Addresses::Pointers(pointers) => (pointers, "masked.gather", "masked.scatter"),
            Addresses::Indexed { base, indices, scale } => {
                (self.indexed_address(base, indices, scale), "masked.gather", "masked.scatter")
            }
        };
        let overloads = [ty, pointer.ty()];
        let Some(value) = stored else {
            let call = self.b.intrinsic(load, &overloads, &[pointer, mask, ty.zero()]);
            return Some(self.describe_call(call, &[0], access));
        };
        self.describe_call(
            self.b.intrinsic(store, &overloads, &[value, pointer, mask]),
            &[1],
            access,
        );
        None
    }

    /// The kernel may own only the bytes that the lanes of `mask` ask for. But if some lane is on and
    /// all `bytes` lie in one page, the rest can be read too.
    pub(super) fn is_readable(&self, start: Value<'m>, bytes: u32, mask: Value<'m>) -> Value<'m> {
        let (b, word) = (&self.b, self.b.unit.int(64));
        let address = b.cast(LLVMPtrToInt, start, word);
        let in_page = b.binary(LLVMAnd, address, word.int(PAGE_BYTES - 1));
        let fits = b.compare(LLVMIntSLE, in_page, word.int(PAGE_BYTES - i64::from(bytes)));
        b.select(self.any_lane(mask), fits, fits.ty().zero())
    }

    /// Moves consecutive lanes, whatever the mask says.
    fn whole_block(&self, transfer: Transfer<'m>) -> Option<Value<'m>> {
        let Addresses::Consecutive(start) = transfer.addresses else {
            unreachable!("only consecutive lanes form a block")
        };
        let Some(value) = transfer.stored else {
            return Some(self.load(transfer.ty, start, transfer.access));
        };
        self.store(start, value, transfer.access);
        None
    }

    /// Moves all lanes with `at_once` where that `is_allowed`, and else one lane at a time.
    pub(super) fn quickly_or_by_lanes(
        &mut self,
        is_allowed: Value<'m>,
        transfer: Transfer<'m>,
        at_once: impl FnOnce(&Self) -> Option<Value<'m>>,
    ) -> Option<Value<'m>> {
        let [full, partial, join] = [(); 3].map(|()| self.b.add_block());
        self.b.branch(is_allowed, full, partial);
        self.b.follow_with(full);
        let whole = at_once(self);
        self.b.jump(join);

        self.b.follow_with(partial);
        let some = match transfer.ty.is_vector() {
            true => self.loop_over_lanes(transfer),
            false => whole.map(|_| transfer.ty.zero()),
        };
        let partial_end = self.b.block();
        self.b.jump(join);

        self.b.follow_with(join);
        let (whole, some) = whole.zip(some)?;
        let loaded = self.b.phi(transfer.ty);
        loaded.add_incoming(whole, full);
        loaded.add_incoming(some, partial_end);
        Some(loaded)
    }
}

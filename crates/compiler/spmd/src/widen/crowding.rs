//! Scatters whose lanes all fall in one set of the cache, as in an FFT or a transposition.
//!
//! The processor fetches the lines of all stores in its queue at once. If they are more than a set
//! holds, they evict each other before they are written. A second store for each lane, to a line that
//! is at hand, halves their number.

use heddle_ir::{Access, Binary, Cast, Compare, Hint, Nest, Space, Type, Value, Values};

use super::Widener;
use super::lanes::Addresses;
use crate::cost::{CACHE_WAY_BYTES, CACHE_WAYS};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pace {
    Full,
    Halved,
}

impl Widener<'_, '_> {
    /// Has `scatter` emit its stores at the pace that suits their addresses.
    pub(super) fn at_suitable_pace(
        &mut self,
        addresses: Addresses,
        scatter: impl Fn(&mut Self, Pace) -> Values,
    ) -> Values {
        let is_burst = self.setting.width > CACHE_WAYS && self.mask.lanes.is_none();
        let (Addresses::Strided(pointer, _)
        | Addresses::Computed(pointer)
        | Addresses::Offsets(pointer, _)
        | Addresses::Vector(pointer)) = addresses;
        if !is_burst || self.b.ty(pointer).element().space() != Some(Space::Global) {
            return scatter(self, Pace::Full);
        }
        if let Addresses::Strided(_, stride) = addresses {
            let is_crowded = stride % CACHE_WAY_BYTES == 0;
            return scatter(self, if is_crowded { Pace::Halved } else { Pace::Full });
        }
        let is_crowded = self.lanes_share_a_set(addresses);
        self.if_else(
            is_crowded,
            Hint::Unlikely,
            |this| this.scoped(|this| scatter(this, Pace::Halved)),
            |this| this.scoped(|this| scatter(this, Pace::Full)),
        )
    }

    /// Tests two lanes. An odd distance above the ways lets through lanes that take turns on a few lines.
    fn lanes_share_a_set(&mut self, addresses: Addresses) -> Value {
        let [first, second] = [0, CACHE_WAYS + 1].map(|lane| {
            let address = self.lane_address(addresses, lane);
            self.b.cast(Cast::PtrToInt, address, Type::I64)
        });
        // They must differ, but only above the bits that choose the set.
        let b = &mut self.b;
        let difference = b.binary(Binary::Xor, first, second);
        let below = b.binary_with(Binary::Sub, difference, 1);
        let up_to_lowest_bit = b.binary(Binary::Xor, difference, below);
        b.compare_with(Compare::SGt, up_to_lowest_bit, CACHE_WAY_BYTES)
    }

    pub(super) fn keep_pace(&mut self, pace: Pace) {
        if pace == Pace::Halved {
            let dummy = self.setting.dummy.address(&mut self.b, Space::Private);
            let zero = self.b.int(Type::I32, 0);
            self.b.store(dummy, zero, Access { volatile: true, ..Access::aligned(4) });
        }
    }
}

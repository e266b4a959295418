//! One lane of a value, and how lanes lie in bytes.

use super::Problem;
use crate::{Type, integer};

#[derive(Clone, Copy, Debug)]
pub(super) struct Lane {
    pub bits: u128,
    pub is_poison: bool,
}

impl Lane {
    pub const POISON: Self = Self { bits: 0, is_poison: true };

    pub fn of(bits: impl Into<u128>) -> Self {
        Self { bits: bits.into(), is_poison: false }
    }

    pub fn poisoned_if(self, condition: bool) -> Self {
        Self { is_poison: self.is_poison || condition, ..self }
    }

    pub fn defined(self, role: &'static str) -> Result<u128, Problem> {
        if self.is_poison { Err(Problem::Poison(role)) } else { Ok(self.bits) }
    }

    pub fn address(self) -> Result<u64, Problem> {
        Ok(self.defined("an address")? as u64)
    }

    pub fn is_true(self, role: &'static str) -> Result<bool, Problem> {
        Ok(self.defined(role)? != 0)
    }
}

/// Stands for values that could be anything. It is the same on every run.
pub(super) struct Noise {
    state: u128,
    is_poison: bool,
}

impl Noise {
    pub fn new(is_poison: bool) -> Self {
        Self { state: 1, is_poison }
    }

    pub fn bits(&mut self, width: u32) -> u128 {
        self.state = self.state.wrapping_mul(0x2d99_7879_26d4_6932_a4c1_f326_80f7_0c55) ^ 2;
        integer::truncate(self.state.rotate_left(64), width)
    }

    pub fn lane(&mut self, ty: Type) -> Lane {
        Lane { bits: self.bits(ty.element_bits()), is_poison: self.is_poison }
    }
}

/// A byte, and which of its bits are poison.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Byte {
    pub bits: u8,
    pub poison: u8,
}

pub(super) fn from_bytes(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte))
}

/// Lays out lanes of `width` bits from the lowest bit up, with zeros after the last.
pub(super) fn pack(lanes: &[Lane], width: u32, bytes: &mut [Byte]) {
    let width = width as usize;
    if width.is_multiple_of(8) {
        for (lane, bytes) in lanes.iter().zip(bytes.chunks_mut(width / 8)) {
            for (byte, bits) in bytes.iter_mut().zip(lane.bits.to_le_bytes()) {
                *byte = Byte { bits, poison: if lane.is_poison { !0 } else { 0 } };
            }
        }
        return;
    }
    bytes.fill(Byte::default());
    for bit in 0..lanes.len() * width {
        let (lane, byte) = (lanes[bit / width], &mut bytes[bit / 8]);
        byte.bits |= ((lane.bits >> (bit % width)) as u8 & 1) << (bit % 8);
        byte.poison |= u8::from(lane.is_poison) << (bit % 8);
    }
}

/// Appends the lanes of the `ty` that `bytes` holds. A lane with any poison bit is poison.
pub(super) fn unpack(bytes: &[Byte], ty: Type, lanes: &mut Vec<Lane>) {
    let width = ty.element_bits() as usize;
    let push = |lane: Lane, (byte, count): (Byte, u32)| Lane {
        bits: lane.bits << count | u128::from(byte.bits),
        is_poison: lane.is_poison || byte.poison != 0,
    };
    if width.is_multiple_of(8) {
        let lane =
            |bytes: &[Byte]| bytes.iter().rev().map(|&it| (it, 8)).fold(Lane::of(0_u8), push);
        return lanes.extend(bytes.chunks(width / 8).map(lane));
    }
    let bit = |index: usize| {
        let (byte, shift) = (bytes[index / 8], index % 8);
        (Byte { bits: byte.bits >> shift & 1, poison: byte.poison >> shift & 1 }, 1)
    };
    let lane = |i: usize| (i * width..(i + 1) * width).rev().map(bit).fold(Lane::of(0_u8), push);
    lanes.extend((0..ty.lanes.into()).map(lane));
}

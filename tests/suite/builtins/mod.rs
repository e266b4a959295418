//! The values of the builtin functions other than math, at their edges.

mod conversion;
mod facts;
mod group;
mod image;
mod integer;
mod sub_group;
mod work_group;

const ENABLE_HALF: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";

/// An integer type of OpenCL C.
#[derive(Clone, Copy)]
struct Integer {
    name: &'static str,
    bits: u32,
    is_signed: bool,
}

const INTEGERS: [Integer; 8] = [
    Integer { name: "char", bits: 8, is_signed: true },
    Integer { name: "uchar", bits: 8, is_signed: false },
    Integer { name: "short", bits: 16, is_signed: true },
    Integer { name: "ushort", bits: 16, is_signed: false },
    Integer { name: "int", bits: 32, is_signed: true },
    Integer { name: "uint", bits: 32, is_signed: false },
    Integer { name: "long", bits: 64, is_signed: true },
    Integer { name: "ulong", bits: 64, is_signed: false },
];

impl Integer {
    fn min(self) -> i128 {
        if self.is_signed { -1 << (self.bits - 1) } else { 0 }
    }

    fn max(self) -> i128 {
        self.min() + (1 << self.bits) - 1
    }

    fn wrap(self, value: i128) -> i128 {
        (value.wrapping_sub(self.min()) & ((1 << self.bits) - 1)) + self.min()
    }

    fn saturate(self, value: i128) -> i128 {
        value.clamp(self.min(), self.max())
    }
}

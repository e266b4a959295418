//! Scalars and vectors of scalars. Front ends split aggregates into these.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Private,
    Global,
    Constant,
    Local,
    Generic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// An integer of this many bits. Operations give it a sign.
    Int(u16),
    F16,
    F32,
    F64,
    /// A 64-bit address. On the CPU, all spaces share one range of addresses.
    Ptr(Space),
}

/// A type of one lane is a scalar: there are no vectors of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: u16,
}

impl Type {
    pub const BOOL: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I16: Self = Self::int(16);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const F16: Self = Self { scalar: Scalar::F16, lanes: 1 };
    pub const F32: Self = Self { scalar: Scalar::F32, lanes: 1 };
    pub const F64: Self = Self { scalar: Scalar::F64, lanes: 1 };

    pub const fn int(bits: u32) -> Self {
        Self { scalar: Scalar::Int(bits as u16), lanes: 1 }
    }

    pub const fn ptr(space: Space) -> Self {
        Self { scalar: Scalar::Ptr(space), lanes: 1 }
    }

    pub const fn with_lanes(self, lanes: u32) -> Self {
        Self { scalar: self.scalar, lanes: lanes as u16 }
    }

    pub const fn element(self) -> Self {
        self.with_lanes(1)
    }

    pub const fn lanes(self) -> u32 {
        self.lanes as u32
    }

    pub const fn element_bits(self) -> u32 {
        match self.scalar {
            Scalar::Int(bits) => bits as u32,
            Scalar::F16 => 16,
            Scalar::F32 => 32,
            Scalar::F64 | Scalar::Ptr(_) => 64,
        }
    }

    pub const fn bits(self) -> u32 {
        self.element_bits() * self.lanes()
    }

    /// The bytes that a load or store of this type touches.
    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub const fn is_vector(self) -> bool {
        self.lanes > 1
    }

    pub const fn is_int(self) -> bool {
        matches!(self.scalar, Scalar::Int(_))
    }

    pub const fn is_bool(self) -> bool {
        matches!(self.scalar, Scalar::Int(1))
    }

    pub const fn is_float(self) -> bool {
        matches!(self.scalar, Scalar::F16 | Scalar::F32 | Scalar::F64)
    }

    /// The space that a pointer, or each of a vector of pointers, points into.
    pub const fn space(self) -> Option<Space> {
        match self.scalar {
            Scalar::Ptr(space) => Some(space),
            _ => None,
        }
    }
}

//! The symbols of OpenCL C's overloaded functions, by the Itanium C++ ABI as Clang applies it.

use heddle_ir::{Scalar, Space, Type};
use rspirv::spirv::AccessQualifier;

use crate::error::Result;
use crate::types::Image;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Signed,
    Unsigned,
}

/// A parameter's type in OpenCL C.
#[derive(Clone)]
pub enum Param {
    /// A scalar or a vector. The sign matters only to integers.
    Number(Type, Sign),
    Pointer {
        space: Space,
        is_const: bool,
        to: Box<Param>,
    },
    /// An enumeration or one of Clang's opaque types.
    Named(String),
}

impl Param {
    pub fn named(name: &str) -> Self {
        Self::Named(name.to_owned())
    }

    pub fn image(image: Image) -> Result<Self> {
        let access = match image.access {
            AccessQualifier::ReadOnly => "ro",
            AccessQualifier::WriteOnly => "wo",
            AccessQualifier::ReadWrite => "rw",
        };
        Ok(Self::Named(format!("ocl_{}_{access}", image.name()?.trim_end_matches("_t"))))
    }

    pub fn pointer(self, space: Space, is_const: bool) -> Self {
        Self::Pointer { space, is_const, to: Box::new(self) }
    }

    /// The type's spelling in layers, from the innermost: one that is never abbreviated, if any,
    /// and then a prefix for each type that is built on the one before.
    fn layers(&self) -> (&'static str, Vec<String>) {
        match self {
            Self::Number(ty, sign) => {
                let vector = ty.is_vector().then(|| format!("Dv{}_", ty.lanes));
                (scalar(*ty, *sign).0, vector.into_iter().collect())
            }
            Self::Named(name) => ("", vec![format!("{}{name}", name.len())]),
            Self::Pointer { space, is_const, to } => {
                let (base, mut layers) = to.layers();
                let space = match space {
                    Space::Private => "",
                    Space::Global => "U3AS1",
                    Space::Constant => "U3AS2",
                    Space::Local => "U3AS3",
                    Space::Generic => "U3AS4",
                };
                let qualifiers = format!("{space}{}", if *is_const { "K" } else { "" });
                layers.extend([qualifiers, "P".into()].into_iter().filter(|it| !it.is_empty()));
                (base, layers)
            }
        }
    }
}

pub fn symbol(name: &str, params: &[Param]) -> String {
    let mut symbol = format!("_Z{}{name}", name.len());
    // A type that was spelled before is given by its place here. No builtin has more than ten.
    let mut seen = Vec::new();
    for param in params {
        let (base, layers) = param.layers();
        let (mut whole, mut short) = (base.to_owned(), base.to_owned());
        for layer in layers {
            whole.insert_str(0, &layer);
            match seen.iter().position(|earlier| *earlier == whole) {
                Some(0) => short = "S_".into(),
                Some(place) => short = format!("S{}_", place - 1),
                None => {
                    short.insert_str(0, &layer);
                    seen.push(whole.clone());
                }
            }
        }
        symbol += &short;
    }
    if params.is_empty() {
        symbol.push('v');
    }
    symbol
}

/// OpenCL C's name for a scalar or a vector.
pub fn type_name(ty: Type, sign: Sign) -> String {
    let lanes = if ty.is_vector() { ty.lanes.to_string() } else { String::new() };
    format!("{}{lanes}", scalar(ty, sign).1)
}

/// The code and the name of an element.
fn scalar(ty: Type, sign: Sign) -> (&'static str, &'static str) {
    match (ty.scalar, sign) {
        (Scalar::F16, _) => ("Dh", "half"),
        (Scalar::F32, _) => ("f", "float"),
        (Scalar::F64, _) => ("d", "double"),
        (Scalar::Ptr(_), _) => ("Pv", "void*"),
        (Scalar::Int(1), _) => ("b", "bool"),
        (Scalar::Int(8), Sign::Signed) => ("c", "char"),
        (Scalar::Int(8), Sign::Unsigned) => ("h", "uchar"),
        (Scalar::Int(16), Sign::Signed) => ("s", "short"),
        (Scalar::Int(16), Sign::Unsigned) => ("t", "ushort"),
        (Scalar::Int(32), Sign::Signed) => ("i", "int"),
        (Scalar::Int(32), Sign::Unsigned) => ("j", "uint"),
        (Scalar::Int(_), Sign::Signed) => ("l", "long"),
        (Scalar::Int(_), Sign::Unsigned) => ("m", "ulong"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The symbols are those of Clang's `opencl-c.h`.
    #[test]
    fn repeated_types_are_abbreviated() {
        let float4 = || Param::Number(Type::F32.with_lanes(4), Sign::Signed);
        let size = || Param::Number(Type::I64, Sign::Unsigned);
        assert_eq!(symbol("get_work_dim", &[]), "_Z12get_work_dimv");
        assert_eq!(symbol("fma", &[float4(), float4(), float4()]), "_Z3fmaDv4_fS_S_");
        let out = float4().pointer(Space::Private, false);
        assert_eq!(symbol("fract", &[float4(), out]), "_Z5fractDv4_fPS_");

        let int4 = || Param::Number(Type::I32.with_lanes(4), Sign::Signed);
        let write = [Param::named("ocl_image3d_wo"), int4(), int4()];
        assert_eq!(symbol("write_imagei", &write), "_Z12write_imagei14ocl_image3d_woDv4_iS0_");

        let (to, from) =
            (float4().pointer(Space::Local, false), float4().pointer(Space::Global, true));
        assert_eq!(
            symbol("async_work_group_copy", &[to, from, size(), Param::named("ocl_event")]),
            "_Z21async_work_group_copyPU3AS3Dv4_fPU3AS1KS_m9ocl_event"
        );
    }
}

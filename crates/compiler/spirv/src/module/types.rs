//! The instructions that declare types.

use heddle_ir::{self as ir, Space};
use rspirv::spirv::{AccessQualifier, Dim, Op, StorageClass};

use super::Module;
use crate::annotations::Mark;
use crate::error::{Result, refuse, require};
use crate::read::Instruction;
use crate::types::{self, Image, Kind, Type};

impl Module<'_> {
    pub(super) fn forward_pointer(&mut self, inst: &Instruction) -> Result<()> {
        let pointer = Type::simple(Kind::Pointer(space_of(inst, 1)?, None));
        self.types.entry(inst.id(0)?).or_insert(pointer);
        Ok(())
    }

    pub(super) fn define_type(&mut self, inst: &Instruction) -> Result<()> {
        let ty = match inst.op {
            Op::TypeArray => Type::array(self.ty(inst.id(0)?)?, self.integer(inst.id(1)?)?)?,
            Op::TypeStruct => {
                let members = inst.ids(0).map(|id| self.ty(id)).collect::<Result<_>>()?;
                Type::structure(members, self.annotations.has(inst.result, Mark::Packed))?
            }
            _ => Type::simple(self.simple_kind(inst)?),
        };
        if let Some(earlier) = self.types.get(&inst.result) {
            let completes = matches!(earlier.kind, Kind::Pointer(_, None));
            require!(completes && earlier.single() == ty.single(), "the id is defined twice");
        }
        self.types.insert(inst.result, ty);
        Ok(())
    }

    fn simple_kind(&self, inst: &Instruction) -> Result<Kind> {
        Ok(match inst.op {
            Op::TypeVoid | Op::TypeFunction | Op::TypeOpaque => Kind::Opaque,
            Op::TypeBool => Kind::Plain(ir::Type::BOOL),
            Op::TypeInt => match inst.word(0)? {
                bits @ (8 | 16 | 32 | 64) => Kind::Plain(ir::Type::int(bits)),
                bits => refuse!("the device has no integers of {bits} bits"),
            },
            Op::TypeFloat => {
                require!(inst.rest(1).is_empty(), "the device has only IEEE 754's encodings");
                Kind::Plain(types::float(inst.word(0)?)?)
            }
            Op::TypeVector => match (&self.ty(inst.id(0)?)?.kind, inst.word(1)?) {
                (Kind::Plain(element), lanes @ (2 | 3 | 4 | 8 | 16)) if !element.is_vector() => {
                    Kind::Plain(element.with_lanes(lanes))
                }
                _ => refuse!("a vector has 2, 3, 4, 8 or 16 numbers or booleans"),
            },
            Op::TypePointer => Kind::Pointer(space_of(inst, 0)?, Some(inst.id(1)?)),
            Op::TypeImage => Kind::Image(image(inst)?),
            Op::TypeSampledImage => match self.ty(inst.id(0)?)?.kind {
                Kind::Image(image) => Kind::SampledImage(image),
                _ => refuse!("an image type is expected"),
            },
            Op::TypeSampler => Kind::Sampler,
            Op::TypeEvent => Kind::Event,
            _ => refuse!("the device does not support the type"),
        })
    }
}

fn image(inst: &Instruction) -> Result<Image> {
    require!(inst.word(4)? == 0, "the device has no multisampled images");
    let image = Image {
        dim: inst.choice(1, Dim::from_u32)?,
        is_depth: inst.word(2)? == 1,
        is_arrayed: inst.word(3)? == 1,
        access: inst.choice(7, AccessQualifier::from_u32)?,
    };
    image.name()?;
    Ok(image)
}

/// The space for the storage class that is operand `index`.
pub fn space_of(inst: &Instruction, index: usize) -> Result<Space> {
    Ok(match inst.choice(index, StorageClass::from_u32)? {
        StorageClass::Function | StorageClass::Input => Space::Private,
        StorageClass::CrossWorkgroup => Space::Global,
        StorageClass::UniformConstant => Space::Constant,
        StorageClass::Workgroup => Space::Local,
        StorageClass::Generic => Space::Generic,
        class => refuse!("the storage class {class:?} is not supported"),
    })
}

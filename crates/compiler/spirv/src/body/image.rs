//! Reading, writing and asking about images.

use heddle_ir::{Binary, Cast, Compare, Hint, Nest, Scalar, Type, Value, Values};
use rspirv::spirv::{ImageChannelDataType, ImageOperands, Op};

use super::Body;
use super::call::Argument;
use crate::error::{Result, refuse, require};
use crate::mangle::Param;
use crate::mangle::Sign::{self, Signed, Unsigned};
use crate::read::Instruction;
use crate::types::{Image, Kind};

/// SPIR-V numbers channel orders and types as OpenCL does, but from zero.
const FIRST_ORDER: i64 = 0x10b0;
const FIRST_TYPE: i64 = 0x10d0;

/// Whether the image operands say how integers are extended.
fn stated_sign(operands: &[u32]) -> Result<Option<Sign>> {
    let flags = ImageOperands::from_bits_retain(operands.first().copied().unwrap_or(0));
    let signs = ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND;
    // Without mipmaps, the level of detail must be zero.
    require!((signs | ImageOperands::LOD).contains(flags), "an image operand is not supported");
    let is_signed = flags.contains(ImageOperands::SIGN_EXTEND);
    Ok(flags.intersects(signs).then_some(if is_signed { Signed } else { Unsigned }))
}

/// How the name of a builtin ends that takes or gives colors of this type.
fn suffix(color: Type, sign: Sign) -> &'static str {
    match (color.scalar, sign) {
        (Scalar::F16, _) => "h",
        (Scalar::F32, _) => "f",
        (_, Signed) => "i",
        (_, Unsigned) => "ui",
    }
}

impl Body<'_, '_> {
    /// The first operand's type, and as arguments the image and any sampler.
    fn image(&mut self, inst: &Instruction) -> Result<(Image, Vec<Argument>)> {
        let (Kind::Image(image) | Kind::SampledImage(image)) = self.type_of(inst.id(0)?)?.kind
        else {
            refuse!("the first operand must be an image");
        };
        let params = [Param::image(image)?, Param::named("ocl_sampler")];
        Ok((image, self.leaves_of(inst.id(0)?)?.into_iter().zip(params).collect()))
    }

    /// The second operand, with the lanes that OpenCL C has for the image's shape.
    fn coordinates(&mut self, inst: &Instruction, image: Image) -> Result<Argument> {
        let (given, count) = (self.operand(inst, 1)?, image.axes() + u32::from(image.is_arrayed));
        let ty = self.b.ty(given);
        require!(ty.lanes() >= count, "the image needs {count} coordinates");
        let mut lanes = self.lanes(given);
        lanes.resize(count.next_power_of_two() as usize, self.b.int(ty.element(), 0));
        let coordinates = self.b.build(&lanes);
        Ok(self.number(coordinates, Signed))
    }

    /// Integers have no sign in SPIR-V. Unless the instruction states one, it is that of the
    /// image's channels, which is a constant by the time that the kernel is vectorized.
    fn by_sign(
        &mut self,
        color: Type,
        stated: Option<Sign>,
        image: &Argument,
        access: impl Fn(&mut Self, Sign) -> Values,
    ) -> Result<Values> {
        require!(
            color.element_bits() == 32 || color.scalar == Scalar::F16,
            "a color cannot be a {color}"
        );
        if color.is_float() || stated.is_some() {
            return Ok(access(self, stated.unwrap_or(Signed)));
        }
        let channels =
            self.call_pure("get_image_channel_data_type", std::slice::from_ref(image), Type::I32);
        let first_unsigned = FIRST_TYPE + ImageChannelDataType::UnsignedInt8 as i64;
        let is_signed = self.b.compare_with(Compare::SLt, channels, first_unsigned);
        Ok(self.if_else(is_signed, Hint::None, |it| access(it, Signed), |it| access(it, Unsigned)))
    }

    pub(super) fn read_image(&mut self, inst: &Instruction) -> Result<Value> {
        let (image, mut arguments) = self.image(inst)?;
        arguments.push(self.coordinates(inst, image)?);
        let wanted = self.result_type(inst)?;
        let color = wanted.with_lanes(if image.is_depth { 1 } else { 4 });
        let read = |this: &mut Self, sign| {
            [this.call(&format!("read_image{}", suffix(color, sign)), &arguments, color)][..].into()
        };
        let color = self.by_sign(color, stated_sign(inst.rest(2))?, &arguments[0], read)?[0];
        // Producers read a depth as one number or as the first of four.
        Ok(match wanted.lanes() {
            1 => self.b.extract(color, 0),
            lanes if image.is_depth => self.b.splat(color, lanes),
            _ => color,
        })
    }

    pub(super) fn write_image(&mut self, inst: &Instruction) -> Result<()> {
        let (image, mut arguments) = self.image(inst)?;
        arguments.push(self.coordinates(inst, image)?);
        let texel = self.operand(inst, 2)?;
        let texel = if image.is_depth { self.b.extract(texel, 0) } else { texel };
        let color = self.b.ty(texel);
        let write = |this: &mut Self, sign| {
            let arguments = [&arguments[..], &[this.number(texel, sign)]].concat();
            this.call_void(&format!("write_image{}", suffix(color, sign)), &arguments);
            Values::new()
        };
        self.by_sign(color, stated_sign(inst.rest(3))?, &arguments[0], write).map(drop)
    }

    pub(super) fn image_size(&mut self, inst: &Instruction) -> Result<Value> {
        let ((image, arguments), ty) = (self.image(inst)?, self.result_type(inst)?);
        let axes = ["get_image_width", "get_image_height", "get_image_depth"]
            .map(|name| (name, Type::I32));
        let layers = image.is_arrayed.then_some(("get_image_array_size", Type::I64));
        let mut sizes = Values::new();
        for (name, result) in axes.into_iter().take(image.axes() as usize).chain(layers) {
            let size = self.call_pure(name, &arguments[..1], result);
            sizes.push(self.b.resize(Cast::ZExt, size, ty.element()));
        }
        sizes.resize(ty.lanes.into(), self.b.int(ty.element(), 0));
        Ok(self.b.build(&sizes))
    }

    pub(super) fn image_format(&mut self, inst: &Instruction) -> Result<Value> {
        let (name, first) = match inst.op {
            Op::ImageQueryOrder => ("get_image_channel_order", FIRST_ORDER),
            _ => ("get_image_channel_data_type", FIRST_TYPE),
        };
        let (_, arguments) = self.image(inst)?;
        let number = self.call_pure(name, &arguments[..1], Type::I32);
        let number = self.b.binary_with(Binary::Sub, number, first);
        Ok(self.b.resize(Cast::ZExt, number, self.result_type(inst)?))
    }
}

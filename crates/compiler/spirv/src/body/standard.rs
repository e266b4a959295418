//! The instruction set `OpenCL.std`. Most of it is the builtin of the same name.

use heddle_ir::{self as ir, Access, Binary, Cast, Scalar, Space, Ternary, Type, Value, Values};
use rspirv::grammar::OPENCL_STD_100_INSTRUCTION_TABLE as GRAMMAR;
use rspirv::spirv::OpenclStd100Op as Std;
use smallvec::smallvec;

use super::Body;
use super::convert::rounding_suffix;
use crate::error::{Result, error, refuse, require};
use crate::mangle::Sign::{Signed, Unsigned};
use crate::mangle::{Param, type_name};
use crate::read::Instruction;
use crate::types::{self, bits_of};

impl Body<'_, '_> {
    pub(super) fn standard(&mut self, inst: &Instruction) -> Result<Values> {
        use Std::*;
        let op = inst.choice(1, Std::from_u32)?;
        let entry = GRAMMAR.lookup_opcode(op as u32).ok_or_else(|| error!("{op:?} is unknown"))?;
        let inst = &inst.skipping(2);
        let count = entry.operands.len();
        require!(op == printf || inst.operands.len() == count, "{op:?} takes {count} operands");
        Ok(smallvec![match op {
            prefetch => return Ok(Values::new()),
            vstoren | vstore_half | vstore_half_r | vstore_halfn | vstore_halfn_r
            | vstorea_halfn | vstorea_halfn_r =>
                return self.store_vector(inst, op).map(|()| Values::new()),
            vloadn | vload_half | vload_halfn | vloada_halfn => self.load_vector(inst, op)?,
            fract | frexp | lgamma_r | modf | remquo | sincos =>
                self.two_results(inst, op, entry.opname)?,
            printf => self.print(inst)?,
            _ => self.function(inst, op, entry.opname)?,
        }])
    }

    fn all_operands(&mut self, inst: &Instruction) -> Result<Values> {
        inst.ids(0).map(|id| self.value_of(id)).collect()
    }

    fn function(&mut self, inst: &Instruction, op: Std, name: &str) -> Result<Value> {
        use Std::*;
        let mut values = self.all_operands(inst)?;
        let lanes = values.iter().map(|&value| self.b.ty(value).lanes()).max().unwrap_or(1);
        for value in &mut values {
            if !self.b.ty(*value).is_vector() {
                *value = self.b.splat(*value, lanes);
            }
        }
        let (first, last) = (self.b.ty(values[0]), self.b.ty(values[values.len() - 1]));
        if op == mad && first.scalar != Scalar::F16 {
            // This is what producers make of a contracted `a * b + c`.
            return self.apply(inst, ir::Op::Ternary(Ternary::MulAdd), &values);
        }
        let result = match op {
            distance | length | fast_distance | fast_length => first.element(),
            ilogb => Type::I32.with_lanes(lanes),
            nan => types::float(first.element_bits())?.with_lanes(lanes),
            s_upsample | u_upsample => Type::int(2 * first.element_bits()).with_lanes(lanes),
            shuffle | shuffle2 => first.with_lanes(last.lanes()),
            _ => first,
        };
        let (name, signs) = match (op, name.split_once('_')) {
            (fclamp, _) => ("clamp", Signed),
            (fmax_common, _) => ("max", Signed),
            (fmin_common, _) => ("min", Signed),
            (nan | shuffle | shuffle2, _) => (name, Unsigned),
            (_, Some(("u", name))) => (name, Unsigned),
            (_, Some(("s", name))) => (name, Signed),
            _ => (name, Signed),
        };
        let mut arguments = self.numbers(&values, signs);
        if op == s_upsample {
            arguments[1] = self.number(values[1], Unsigned);
        }
        Ok(self.call_pure(name, &arguments, result))
    }

    /// A function that stores a second result through its last operand.
    fn two_results(&mut self, inst: &Instruction, op: Std, name: &str) -> Result<Value> {
        let mut values = self.all_operands(inst)?;
        let (ty, out) = (self.b.ty(values[0]), values.remove(values.len() - 1));
        let gives_integer = matches!(op, Std::frexp | Std::lgamma_r | Std::remquo);
        let second = if gives_integer { Type::I32.with_lanes(ty.lanes()) } else { ty };
        let Some(space) = self.b.ty(out).space() else { refuse!("{name} needs a pointer") };
        let mut arguments = self.numbers(&values, Signed);
        arguments.push((out, Param::Number(second, Signed).pointer(space, false)));
        Ok(self.call(name, &arguments, ty))
    }

    /// The address of the vector of `ty` that the two operands from `first` on pick, and what is
    /// known of its alignment.
    fn vector_address(
        &mut self,
        inst: &Instruction,
        first: usize,
        op: Std,
        ty: Type,
    ) -> Result<(Value, Access)> {
        require!(
            ty.is_float() || ty == bits_of(types::in_memory(ty)),
            "a {ty} is not made of numbers"
        );
        let is_aligned =
            matches!(op, Std::vloada_halfn | Std::vstorea_halfn | Std::vstorea_halfn_r);
        let step = if is_aligned { ty.lanes().next_power_of_two() } else { ty.lanes() };
        let (index, start) =
            (self.unsigned(inst, first, Type::I64)?, self.operand(inst, first + 1)?);
        let (index, size) =
            (self.b.binary_with(Binary::Mul, index, step.into()), ty.element().bytes());
        Ok((self.index(start, index, size.into(), true), Access::aligned(size)))
    }

    fn load_vector(&mut self, inst: &Instruction, op: Std) -> Result<Value> {
        let ty = self.result_type(inst)?;
        let stored = if op == Std::vloadn { ty } else { Type::F16.with_lanes(ty.lanes()) };
        let (address, access) = self.vector_address(inst, 0, op, stored)?;
        let vector = self.b.load(stored, address, access);
        Ok(self.b.cast(Cast::FExt, vector, ty))
    }

    fn store_vector(&mut self, inst: &Instruction, op: Std) -> Result<()> {
        let mut vector = self.operand(inst, 0)?;
        if op != Std::vstoren {
            let halves = Type::F16.with_lanes(self.b.ty(vector).lanes());
            let rounding = rounding_suffix(inst.rest(3).first().copied())?;
            let name = format!("convert_{}{rounding}", type_name(halves, Signed));
            vector = self.call_pure(&name, &[self.number(vector, Signed)], halves);
        }
        let (address, access) = self.vector_address(inst, 1, op, self.b.ty(vector))?;
        self.b.store(address, vector, access);
        Ok(())
    }

    fn print(&mut self, inst: &Instruction) -> Result<Value> {
        let format = self.operand(inst, 0)?;
        let mut args: Values = smallvec![self.reinterpret(format, Type::ptr(Space::Constant))?];
        for id in inst.ids(1) {
            let value = self.value_of(id)?;
            let ty = self.b.ty(value);
            let is_narrow = ty.is_int() && !ty.is_vector() && ty.element_bits() < 32;
            args.push(self.b.cast(Cast::ZExt, value, if is_narrow { Type::I32 } else { ty }));
        }
        let callee = self.module.import("printf", &self.b.function.types(&args), &[Type::I32]);
        Ok(self.b.value(ir::Op::Call(callee), &args, Type::I32))
    }
}

//! Packs the values of each `printf` call in the form of [`heddle_abi::Print`].

use crate::Module;
use crate::handle::{Builder, Opcode, Unit, Value, space};
use crate::program::PRINT;

const WORD: u32 = 8;

pub fn lower_calls(module: &mut Module) {
    let unit = Unit::of(module);
    if !unit.function("printf").is_some_and(Value::is_declaration) {
        return;
    }
    let params = [space::CONSTANT, space::PRIVATE].map(|space| unit.pointer_into(space));
    unit.declare(PRINT, unit.int(32).function(&params)).remove_attribute(None, "convergent");

    module.replace_calls("printf", |unit, call| {
        let builder = Builder::before(unit, call);
        let values = pack(&builder, call.arguments().skip(1).collect());
        let format = builder.cast_space(call.operand(0), unit.pointer_into(space::CONSTANT));
        Some(builder.call_function(unit.function(PRINT)?, &[format, values]))
    });
}

fn pack<'m>(builder: &Builder<'m>, values: Vec<Value<'m>>) -> Value<'m> {
    let unit = builder.unit;
    let word = unit.int(8 * WORD);
    let mut fields = vec![word.int(values.len() as i64)];
    for mut value in values {
        if value.ty().is_float() {
            value = builder.cast(Opcode::LLVMFPExt, value, unit.float(64));
        }
        fields.extend([word.int(unit.stride(value.ty()) as i64), value]);
    }

    let words = |field: &Value<'m>| unit.stride(field.ty()).div_ceil(WORD.into());
    let packed = builder.variable(word.array(fields.iter().map(words).sum()), WORD);
    let mut index = 0;
    for field in fields {
        let address = builder.index(word, packed, word.int(index as i64));
        builder.store(address, field).with_access(WORD, false);
        index += words(&field);
    }
    packed
}

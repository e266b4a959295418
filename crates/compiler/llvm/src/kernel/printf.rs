//! Packs the values of each `printf` call in the form of [`heddle_abi::Print`].

use crate::Module;
use crate::edit::{Builder, Position, Space, Value};

const WORD: u32 = 8;

pub fn lower_calls(module: &Module) {
    if !module.function("printf").is_some_and(Value::is_declaration) {
        return;
    }
    let parameters = [module.pointer(Space::Constant), module.pointer(Space::Private)];
    let print = module.declare("__heddle_print", module.int(32).function(&parameters));
    print.add_attribute(Position::Whole, "nounwind");

    for call in module.calls_of("printf") {
        let builder = Builder::before(call);
        let number = |number: u64| module.int(64).constant(number);
        let mut fields = vec![number(call.arguments().skip(1).count() as u64)];
        for mut value in call.arguments().skip(1) {
            if value.ty().float_bits().is_some() {
                value = builder.extend_float(value, module.double());
            }
            fields.extend([number(module.size_of(value.ty())), value]);
        }

        let words = |field: &Value| module.size_of(field.ty()).div_ceil(WORD.into());
        let ty = module.int(64).array(fields.iter().map(words).sum());
        let values = Builder::at_start_of(call.enclosing_function()).alloca(ty, WORD);
        let mut offset = 0;
        for field in fields {
            builder.store_at(values, offset, field, WORD);
            offset += words(&field) * u64::from(WORD);
        }
        call.replace_with(builder.call(print, &[call.operand(0), values]));
    }
}

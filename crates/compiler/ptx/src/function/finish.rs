//! Completes the functions, once it is known what each kernel reaches.

use heddle_ir::{Access, Builder, Op, Type, Value};
use rustc_hash::FxHashMap;

use super::{Draft, Register, at_entry, signature};
use crate::error::{Error, Result};
use crate::instructions::{BARRIER_STATE_BYTES, barrier_state};
use crate::link::{Definition, Linked, Unit};
use crate::shared::{Layout, MAX_STATIC_BYTES, Offsets, RESERVED_COUNTER_BYTES};
use crate::{KernelFacts, Translation, passes};

pub fn finish(mut linked: Linked, drafts: Vec<Draft>, units: &[Unit]) -> Result<Translation> {
    let (mut kernels, functions): (Vec<_>, Vec<_>) =
        drafts.into_iter().partition(|draft| draft.frame.definition.function.is_kernel);
    let uses = functions.iter().map(|it| (it.frame.definition.id, &it.frame.uses)).collect();
    kernels.iter_mut().for_each(|kernel| kernel.frame.uses.close_over(&uses));
    let reached: Vec<_> = kernels.iter().map(|kernel| &kernel.frame.uses).collect();
    let (common, layouts) = linked.shared.lay_out(&reached);

    let mut facts = FxHashMap::default();
    for (mut kernel, layout) in kernels.into_iter().zip(layouts) {
        let file = units[kernel.frame.definition.unit].name;
        let own = kernel.begin_kernel(&mut linked, &layout).map_err(|error| error.in_file(file))?;
        facts.insert(kernel.function.name.clone(), own);
        kernel.complete(&mut linked, &layout.offsets).map_err(|error| error.in_file(file))?;
    }
    for function in functions {
        let file = units[function.frame.definition.unit].name;
        function.complete(&mut linked, &common).map_err(|error| error.in_file(file))?;
    }
    Ok(Translation { program: linked.program, facts })
}

impl Draft<'_> {
    /// Adds what a block does first, and describes the kernel.
    fn begin_kernel(&mut self, linked: &mut Linked, layout: &Layout) -> Result<KernelFacts> {
        let Definition { id, function: kernel, .. } = self.frame.definition;
        if layout.end > MAX_STATIC_BYTES {
            let message =
                format_args!("'{}' has {} bytes of shared memory", kernel.name, layout.end);
            return Err(Error::invalid(kernel.line, message));
        }
        let (b, frame) = (&mut at_entry(&mut self.function), &mut self.frame);
        frame.registers.write(
            b.block,
            Register::DYNAMIC_START,
            b.int(Type::I32, layout.end as i64),
        );
        let reserved = layout.reserved.map(|offset| b.ptr_offset(frame.shared, offset as i64));
        let barriers = frame.uses.counts_at_barriers.then(|| barrier_state(b, linked));
        clear(b, [(reserved, RESERVED_COUNTER_BYTES), (barriers, BARRIER_STATE_BYTES)]);

        let mut description = signature::describe_kernel(id, kernel)?;
        description.attributes.flush_denormals = frame.is_flushing;
        linked.program.kernels.push(description);
        Ok(KernelFacts { static_shared_bytes: layout.end as u32, pace: frame.uses.pace() })
    }

    fn complete(self, linked: &mut Linked, shared: &Offsets) -> Result<()> {
        let Self { mut function, mut frame } = self;
        let Definition { id, function: source, .. } = frame.definition;
        // A function that no kernel reaches gets no offsets.
        for (&variable, &offset) in
            frame.uses.shared.iter().filter_map(|it| shared.get_key_value(it))
        {
            let offset = function.constant(Type::I32, offset.into());
            frame.registers.write(function.entry(), Register::shared_offset(variable), offset);
        }

        frame.registers.resolve(&mut function);
        passes::find_global_ids(&mut function);
        passes::recover_pointers(&mut function, source.is_kernel).map_err(|_| {
            Error::unsupported(
                source.line,
                "a 32-bit address that cannot be traced to its variable",
            )
        })?;
        passes::remove_dead_code(&mut function);
        linked.program.module.functions[id] = function;
        Ok(())
    }
}

/// Has the block fill pieces of its memory with zeros before any thread goes on.
fn clear(b: &mut Builder, pieces: [(Option<Value>, u64); 2]) {
    let pieces = pieces.into_iter().filter_map(|(start, bytes)| Some((start?, bytes)));
    for (start, bytes) in pieces.clone() {
        for offset in (0..bytes as i64).step_by(8) {
            let (pointer, zero) = (b.ptr_offset(start, offset), b.int(Type::I64, 0));
            b.store(pointer, zero, Access::aligned(8));
        }
    }
    if pieces.count() > 0 {
        b.inst(Op::Barrier, &[], &[]);
    }
}

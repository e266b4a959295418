//! Lowers the body of a function. Each file has one family of instructions.
//!
//! Little here checks the types of operands. Each result is compared with the type that its
//! instruction declares, and the IR's verifier sees to the rest.

mod arithmetic;
mod atomic;
mod call;
mod composite;
mod convert;
mod flow;
mod group;
mod image;
mod memory;
mod standard;
mod values;
mod work_item;

use std::rc::Rc;

use heddle_ir::{self as ir, Builder, Function, Location, Nest, Value, Values};
pub use memory::load_leaves;
use rspirv::spirv::Op;
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use crate::annotations::Mark;
use crate::error::{Result, refuse};
use crate::module::{self, Definition, InstructionSet, Module};
use crate::operators;
use crate::read::{Id, Instruction};
use crate::types::Type;

struct Body<'b, 'w> {
    module: &'b mut Module<'w>,
    b: Builder<'b>,
    /// The type and the leaves of each result so far.
    values: FxHashMap<Id, (Rc<Type>, Values)>,
}

impl<'b> Nest<'b> for Body<'b, '_> {
    fn builder(&mut self) -> &mut Builder<'b> {
        &mut self.b
    }
}

pub fn lower<'w>(module: &mut Module<'w>, definition: Definition<'w>) -> Result<()> {
    let mut function: Function = module.program.module.functions[definition.function].clone();
    let entry = function.entry();
    let mut body =
        Body { module, b: Builder::new(&mut function, entry), values: FxHashMap::default() };
    body.parameters(&definition.parameters)?;
    body.blocks(definition.body)?;
    module.program.module.functions[definition.function] = function;
    Ok(())
}

impl Body<'_, '_> {
    fn parameters(&mut self, parameters: &[&Instruction]) -> Result<()> {
        let mut params = self.b.function.params().to_vec().into_iter();
        for inst in parameters {
            let mut take = || {
                let ty = self.module.ty(inst.result_type)?;
                let count = ty.leaves(&self.module.budget)?.len();
                let mut leaves: Values = params.by_ref().take(count).collect();
                if self.module.annotations.has(inst.result, Mark::ByValue) {
                    let copy = self.slot(inst.result, &ty)?;
                    self.copy_whole(copy, leaves[0], &*self.module.pointee(&ty)?);
                    leaves[0] = self.reinterpret(copy, ty.single()?)?;
                }
                self.define(inst, leaves)
            };
            take().map_err(|cause| inst.blame(cause))?;
        }
        Ok(())
    }

    /// Any instruction that neither begins nor ends a block.
    fn instruction(&mut self, inst: &Instruction) -> Result<()> {
        use Op::*;
        match inst.op {
            Line => {
                let file = self.module.file(inst.id(0)?)?;
                self.b.location = Location { file, line: inst.word(1)? };
            }
            NoLine => self.b.location = Location::default(),
            op if module::is_hint(op) => {}
            ExtInst | ExtInstWithForwardRefsKHR
                if self.module.instruction_set(inst.id(0)?)? == InstructionSet::Ignored => {}
            Store => self.store(inst)?,
            CopyMemory | CopyMemorySized => self.copy(inst)?,
            ControlBarrier => self.control_barrier(inst)?,
            MemoryBarrier => self.memory_barrier(inst)?,
            AtomicStore | AtomicFlagClear => self.atomic_store(inst)?,
            ImageWrite => self.write_image(inst)?,
            GroupWaitEvents => self.wait_for_copies(),
            SubgroupBlockWriteINTEL => self.write_block(inst)?,
            _ => {
                let leaves = self.leaves(inst)?;
                self.define(inst, leaves)?;
            }
        }
        Ok(())
    }

    /// The result of an instruction, of whatever type.
    fn leaves(&mut self, inst: &Instruction) -> Result<Values> {
        use Op::*;
        match inst.op {
            Undef => self.undefined(&*self.module.ty(inst.result_type)?),
            CopyObject | CopyLogical | ExpectKHR => self.leaves_of(inst.id(0)?),
            Load => self.load(inst),
            Select => self.select(inst),
            FunctionCall => self.call_function(inst),
            ExtInst => self.standard(inst),
            CompositeConstruct => self.construct(inst),
            CompositeExtract => self.extract(inst),
            CompositeInsert => self.insert(inst),
            IAddCarry | ISubBorrow | UMulExtended | SMulExtended => self.two_halves(inst),
            SampledImage => Ok(self.operands::<2>(inst, 0)?[..].into()),
            Image => Ok(self.leaves_of(inst.id(0)?)?.into_iter().take(1).collect()),
            _ => Ok(smallvec![self.single(inst)?]),
        }
    }

    /// The result of an instruction that gives a scalar, a vector or a pointer.
    fn single(&mut self, inst: &Instruction) -> Result<Value> {
        use Op::*;
        if let Some(op) = operators::binary(inst.op) {
            return self.binary(inst, op);
        } else if let Some(op) = operators::comparison(inst.op) {
            return self.compare(inst, op);
        } else if let Some(update) = atomic::update(inst.op) {
            return self.atomic_update(inst, update);
        } else if let Some(fold) = group::fold(inst.op) {
            return self.fold_group(inst, fold);
        }
        match inst.op {
            SNegate | FNegate | Not | LogicalNot | BitReverse | BitCount | Any | All => {
                self.unary(inst)
            }
            SMod | FRem | FMod => self.remainder(inst),
            VectorTimesScalar => self.scale(inst),
            Dot => self.dot(inst),
            SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat => self.integer_dot(inst),
            IsNan | IsInf | IsFinite | IsNormal | SignBitSet => self.classify(inst),
            BitFieldInsert | BitFieldSExtract | BitFieldUExtract => self.bit_field(inst),

            ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | UConvert | SConvert
            | FConvert | SatConvertSToU | SatConvertUToS => self.convert(inst),
            Bitcast | ConvertPtrToU | ConvertUToPtr | PtrCastToGeneric | GenericCastToPtr => {
                self.cast(inst)
            }
            GenericCastToPtrExplicit => self.checked_cast(inst),
            GenericPtrMemSemantics => self.semantics_of(inst),

            VectorExtractDynamic | VectorInsertDynamic => self.dynamic_lane(inst),
            VectorShuffle => self.shuffle(inst),

            Variable => self.variable(inst),
            AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => {
                self.access_chain(inst)
            }
            PtrEqual | PtrNotEqual | PtrDiff => self.relate_pointers(inst),
            SizeOf => {
                let size = self.pointee(inst.id(0)?)?.size;
                Ok(self.b.int(self.result_type(inst)?, size as i64))
            }

            AtomicLoad => self.atomic_load(inst),
            AtomicExchange | AtomicFlagTestAndSet => self.exchange(inst),
            AtomicCompareExchange | AtomicCompareExchangeWeak => self.compare_exchange(inst),

            ImageRead | ImageSampleExplicitLod => self.read_image(inst),
            ImageQuerySize | ImageQuerySizeLod => self.image_size(inst),
            ImageQueryFormat | ImageQueryOrder => self.image_format(inst),

            GroupAsyncCopy => self.async_copy(inst),
            GroupAll
            | GroupAny
            | GroupNonUniformAll
            | GroupNonUniformAny
            | GroupNonUniformElect
            | GroupNonUniformAllEqual => self.vote(inst),
            GroupNonUniformBallot
            | GroupNonUniformInverseBallot
            | GroupNonUniformBallotBitExtract
            | GroupNonUniformBallotBitCount
            | GroupNonUniformBallotFindLSB
            | GroupNonUniformBallotFindMSB => self.ballot(inst),
            GroupBroadcast
            | GroupNonUniformBroadcast
            | GroupNonUniformBroadcastFirst
            | GroupNonUniformShuffle
            | GroupNonUniformShuffleXor
            | GroupNonUniformShuffleUp
            | GroupNonUniformShuffleDown
            | GroupNonUniformRotateKHR => self.exchange_in_group(inst),
            SubgroupShuffleINTEL
            | SubgroupShuffleXorINTEL
            | SubgroupShuffleUpINTEL
            | SubgroupShuffleDownINTEL => self.intel_shuffle(inst),
            SubgroupBlockReadINTEL => self.read_block(inst),

            _ => refuse!("the instruction is not supported inside a function"),
        }
    }

    fn result_type(&self, inst: &Instruction) -> Result<ir::Type> {
        self.module.ty(inst.result_type)?.single()
    }
}

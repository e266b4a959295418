// Makes a module for `spir64` one for NVPTX, as far as LLVM's C API cannot.

#include "llvm/IR/Constants.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "type_map.h"

using namespace llvm;

// Afterwards the instructions that need `variable` have it as an operand of their own.
extern "C" void heddle_expand_constants_of(LLVMValueRef variable) {
  convertUsersOfConstantsToInstructions({unwrap<Constant>(variable)});
}

namespace {

// These two have the same numbers on both targets. All others become NVPTX's generic space.
enum Space : unsigned { Global = 1, Local = 3 };

struct Renumbering final : TypeMap, ValueMaterializer {
  ValueToValueMapTy values;

  Type *replacement(Type *type) override {
    auto *pointer = dyn_cast<PointerType>(type);
    if (!pointer || is_contained({Global, Local}, pointer->getAddressSpace()))
      return nullptr;
    return PointerType::get(type->getContext(), 0);
  }

  // A cast within one space is not valid.
  Value *materialize(Value *value) override {
    auto *change = dyn_cast<ConstantExpr>(value);
    if (!change || change->getOpcode() != Instruction::AddrSpaceCast)
      return nullptr;
    return ConstantExpr::getPointerBitCastOrAddrSpaceCast(map(change->getOperand(0)),
                                                          remapType(change->getType()));
  }

  Constant *map(Constant *constant) { return MapValue(constant, values, RF_None, this, this); }
};

Function *declareCopy(Function &old, Module &into, Renumbering &renumbering) {
  auto *type = cast<FunctionType>(renumbering.remapType(old.getFunctionType()));
  if (SmallVector<Type *> overloads;
      Intrinsic::getIntrinsicSignature(old.getIntrinsicID(), type, overloads))
    return Intrinsic::getOrInsertDeclaration(&into, old.getIntrinsicID(), overloads);
  return Function::Create(type, old.getLinkage(), old.getName(), into);
}

// Memory is never shared with the host while a kernel runs, so the device is the widest scope.
void narrowScope(Instruction &instruction) {
  Value *pointer = isa<FenceInst>(instruction)   ? nullptr
                   : isa<StoreInst>(instruction) ? instruction.getOperand(1)
                                                 : instruction.getOperand(0);
  bool isLocal = pointer && pointer->getType()->getPointerAddressSpace() == Local;
  auto scope = instruction.getContext().getOrInsertSyncScopeID(isLocal ? "block" : "device");
  setAtomicSyncScopeID(&instruction, scope);

  // NVPTX ignores the order of an update, so fences must stand for it.
  if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
    AtomicOrdering order = update->getOrdering();
    if (isReleaseOrStronger(order))
      IRBuilder<>(update).CreateFence(order, scope);
    if (isAcquireOrStronger(order))
      IRBuilder<>(update->getNextNode()).CreateFence(AtomicOrdering::Acquire, scope);
    update->setOrdering(AtomicOrdering::Monotonic);
  }
}

void adapt(Function &function) {
  function.setCallingConv(CallingConv::C);
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (auto *call = dyn_cast<CallBase>(&instruction))
      call->setCallingConv(CallingConv::C);
    if (instruction.isAtomic())
      narrowScope(instruction);
    if (isa<AddrSpaceCastInst>(instruction) &&
        instruction.getType() == instruction.getOperand(0)->getType()) {
      instruction.replaceAllUsesWith(instruction.getOperand(0));
      instruction.eraseFromParent();
    }
  }
}

} // namespace

extern "C" void heddle_copy_for_gpu(LLVMModuleRef source, LLVMModuleRef target) {
  Module &from = *unwrap(source), &into = *unwrap(target);
  Renumbering renumbering;
  ValueToValueMapTy &values = renumbering.values;
  for (GlobalVariable &old : from.globals()) {
    auto *copy = new GlobalVariable(
        into, renumbering.remapType(old.getValueType()), old.isConstant(), old.getLinkage(),
        nullptr, old.getName(), nullptr, GlobalValue::NotThreadLocal,
        renumbering.remapType(old.getType())->getPointerAddressSpace());
    copy->copyAttributesFrom(&old);
    values[&old] = copy;
  }
  for (Function &old : from)
    values[&old] = declareCopy(old, into, renumbering);

  for (GlobalVariable &old : from.globals())
    if (old.hasInitializer())
      cast<GlobalVariable>(values[&old])->setInitializer(renumbering.map(old.getInitializer()));
  for (Function &old : from) {
    if (old.isDeclaration())
      continue;
    auto *copy = cast<Function>(values[&old]);
    for (auto [param, copied] : zip(old.args(), copy->args()))
      values[&param] = &copied;
    SmallVector<ReturnInst *> returns;
    CloneFunctionInto(copy, &old, values, CloneFunctionChangeType::DifferentModule, returns, "",
                      nullptr, &renumbering, &renumbering);
    adapt(*copy);
  }
  // Cloning adds this list even where there is no debug information.
  if (NamedMDNode *units = into.getNamedMetadata("llvm.dbg.cu"))
    units->eraseFromParent();
}

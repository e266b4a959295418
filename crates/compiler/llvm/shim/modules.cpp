// Operations on whole modules that LLVM's C API lacks.

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Target/TargetMachine.h"
#include "type_map.h"

using namespace llvm;

// Links the definitions that `module` lacks, and reads no other function of the bitcode.
extern "C" LLVMErrorRef heddle_link_needed(LLVMModuleRef module, const char *bitcode, size_t size) {
  Module &into = *unwrap(module);
  auto from = getLazyBitcodeModule({{bitcode, size}, "bitcode"}, into.getContext(), true);
  if (!from)
    return wrap(from.takeError());
  if (Linker::linkModules(into, std::move(*from), Linker::LinkOnlyNeeded))
    return wrap(createStringError("the modules cannot be linked"));
  return nullptr;
}

namespace {

// An image becomes the address of its descriptor, a sampler its bits, and an event a number.
struct PlainTypes final : TypeMap {
  Type *replacement(Type *type) override {
    auto *opaque = dyn_cast<TargetExtType>(type);
    if (!opaque)
      return nullptr;
    if (opaque->getName() == "spirv.Image")
      return PointerType::get(type->getContext(), 2);
    return Type::getIntNTy(type->getContext(), opaque->getName() == "spirv.Sampler" ? 32 : 64);
  }
};

void changeSignature(Function &old, FunctionType *type) {
  Function *changed = Function::Create(type, old.getLinkage(), "", old.getParent());
  changed->takeName(&old);
  changed->copyAttributesFrom(&old);
  changed->copyMetadata(&old, 0);
  changed->splice(changed->begin(), &old);
  for (auto [from, to] : zip(old.args(), changed->args())) {
    from.mutateType(to.getType());
    from.replaceAllUsesWith(&to);
  }
  old.replaceAllUsesWith(changed);
  old.eraseFromParent();
}

} // namespace

extern "C" void heddle_replace_opaque_types(LLVMModuleRef module) {
  PlainTypes types;
  bool any = false;
  for (Function &function : make_early_inc_range(*unwrap(module))) {
    auto *type = cast<FunctionType>(types.remapType(function.getFunctionType()));
    if (type != function.getFunctionType()) {
      changeSignature(function, type);
      any = true;
    }
  }
  // A value of an opaque type can only come from, and matter to, a function.
  if (!any)
    return;
  ValueToValueMapTy values;
  ValueMapper mapper(values, RF_IgnoreMissingLocals | RF_ReuseAndMutateDistinctMDs, &types);
  for (Function &function : *unwrap(module))
    mapper.remapFunction(function);
}

extern "C" char *heddle_demangle(const char *name, size_t size) {
  return strdup(demangle(std::string_view(name, size)).c_str());
}

extern "C" void heddle_record_frame_sizes(TargetMachine *machine) {
  machine->Options.EmitStackSizeSection = true;
}

// Cuts each block of more than `longest` instructions into pieces of about `piece`.
extern "C" void heddle_cut_long_blocks(LLVMModuleRef module, unsigned longest, unsigned piece) {
  SmallVector<Instruction *> cuts;
  for (Function &function : *unwrap(module))
    for (BasicBlock &block : function) {
      if (block.size() <= longest)
        continue;
      unsigned count = 0;
      for (Instruction &instruction : make_range(block.getFirstNonPHIOrDbgOrAlloca(), block.end()))
        if (++count % piece == 0)
          cuts.push_back(&instruction);
    }
  // The last cut comes first, so that each instruction moves once. Code generation would join the
  // pieces again if their addresses were not taken.
  for (Instruction *first : reverse(cuts))
    BlockAddress::get(first->getParent()->splitBasicBlock(first));
}

// Runs LLVM's passes on the code of one work-item, with what they need to know about a machine
// that runs many work-items in lock step.

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetTransformInfoImpl.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

// See `Unrolling` in src/passes.rs.
struct HeddleUnrolling {
  unsigned plain, over_own_row, over_private_array, around_barrier, largest_array_bytes;
};

namespace {

enum Space : unsigned { Private, Global, Constant, Local, Generic };

// Whether `value` follows from memory, within `depth` steps. What a private or constant array holds
// may be known once loops are unrolled, so it counts only where it decides something.
bool isData(const Value *value, unsigned depth, bool decides = false) {
  if (auto *load = dyn_cast<LoadInst>(value))
    return is_contained({Global, Local}, load->getPointerAddressSpace()) ||
           (decides && load->getPointerAddressSpace() == Private);
  bool computes = isa<CastInst, UnaryOperator, BinaryOperator, CmpInst, SelectInst, PHINode,
                      IntrinsicInst, FreezeInst, ExtractElementInst>(value);
  if (depth == 0 || !computes || cast<User>(value)->getNumOperands() > 3)
    return false;
  auto isDecidedByData = [=](const BasicBlock *from) {
    auto *branch = dyn_cast<BranchInst>(from->getTerminator());
    return branch && branch->isConditional() && isData(branch->getCondition(), depth - 1);
  };
  if (auto *phi = dyn_cast<PHINode>(value); phi && any_of(phi->blocks(), isDecidedByData))
    return true;
  return any_of(cast<User>(value)->operands(),
                [=](Value *it) { return isData(it, depth - 1, decides || isa<CmpInst>(value)); });
}

// Such an array stays in memory, whatever is unrolled.
bool isIndexedByData(const AllocaInst &array) {
  return any_of(array.users(), [](const User *user) {
    auto *address = dyn_cast<GetElementPtrInst>(user);
    return address && any_of(address->indices(), [](Value *index) { return isData(index, 5); });
  });
}

bool walksPrivateArray(const Loop &loop, Instruction &instruction, ScalarEvolution &evolution,
                       unsigned largest_bytes) {
  auto *address = dyn_cast<GetElementPtrInst>(&instruction);
  if (address && !evolution.isLoopInvariant(evolution.getSCEV(address), &loop)) {
    auto *array = dyn_cast<AllocaInst>(getUnderlyingObject(address));
    auto bytes = array ? array->getAllocationSize(array->getDataLayout()) : std::nullopt;
    return bytes && bytes->getFixedValue() <= largest_bytes && !isIndexedByData(*array);
  }
  // A vector that is indexed by a variable is an array in all but name, and so is a sub-group.
  if (auto *call = dyn_cast<CallBase>(&instruction))
    return call->getCalledOperand()->getName().starts_with("__heddle_sub_group_shuffle") &&
           !loop.isLoopInvariant(call->getArgOperand(1));
  return isa<ExtractElementInst, InsertElementInst>(instruction) &&
         !loop.isLoopInvariant(instruction.getOperand(instruction.getNumOperands() - 1));
}

// Whether `instruction` walks a row of the work-item's own, and the same one in each round of the
// loop around `loop`.
bool rereadsOwnRow(const Loop &loop, Instruction &instruction, ScalarEvolution &evolution) {
  auto *load = dyn_cast<LoadInst>(&instruction);
  if (!load || !loop.getParentLoop() || load->getPointerAddressSpace() != Global)
    return false;
  auto *walk = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(load->getPointerOperand()));
  auto isId = [](const SCEV *part) {
    auto *unknown = dyn_cast<SCEVUnknown>(part);
    auto *call = unknown ? dyn_cast<CallBase>(unknown->getValue()) : nullptr;
    return call && call->getCalledOperand()->getName() == "__heddle_global_id";
  };
  return walk && walk->getLoop() == &loop &&
         evolution.isLoopInvariant(walk->getStart(), loop.getParentLoop()) &&
         SCEVExprContains(walk->getStart(), isId);
}

struct WorkItemCosts final : TargetTransformInfoImplCRTPBase<WorkItemCosts> {
  HeddleUnrolling unrolling;

  WorkItemCosts(const DataLayout &layout, HeddleUnrolling unrolling)
      : TargetTransformInfoImplCRTPBase(layout), unrolling(unrolling) {}
  bool hasBranchDivergence(const Function *) const override { return true; }
  unsigned getFlatAddressSpace() const override { return Generic; }
  bool isNoopAddrSpaceCast(unsigned, unsigned) const override { return true; }
  bool hasVolatileVariant(Instruction *, unsigned) const override { return true; }
  void getUnrollingPreferences(Loop *loop, ScalarEvolution &evolution,
                               TTI::UnrollingPreferences &wanted,
                               OptimizationRemarkEmitter *) const override {
    bool array = false, barrier = false, row = false;
    for (BasicBlock *block : loop->blocks())
      for (Instruction &instruction : *block) {
        auto *call = dyn_cast<CallBase>(&instruction);
        barrier |= call && call->getCalledOperand()->getName() == "__heddle_barrier";
        array |= walksPrivateArray(*loop, instruction, evolution, unrolling.largest_array_bytes);
        row |= rereadsOwnRow(*loop, instruction, evolution);
      }
    wanted.Threshold = array     ? unrolling.over_private_array
                       : barrier ? unrolling.around_barrier
                       : row     ? unrolling.over_own_row
                                 : unrolling.plain;
  }
};

// Private, local and device memory never overlap.
struct SpaceAliasing : AnalysisInfoMixin<SpaceAliasing> {
  static inline AnalysisKey Key;

  struct Result : AAResultBase {
    Result() {}
    static unsigned memoryOf(const MemoryLocation &location) {
      unsigned space = location.Ptr->getType()->getPointerAddressSpace();
      return space == Constant ? Global : space;
    }
    AliasResult alias(const MemoryLocation &first, const MemoryLocation &second, AAQueryInfo &,
                      const Instruction *) {
      unsigned a = memoryOf(first), b = memoryOf(second);
      return a == b || a == Generic || b == Generic ? AliasResult::MayAlias : AliasResult::NoAlias;
    }
    bool invalidate(Function &, const PreservedAnalyses &, FunctionAnalysisManager::Invalidator &) {
      return false;
    }
  };
  Result run(Function &, FunctionAnalysisManager &) { return {}; }
};

} // namespace

extern "C" LLVMErrorRef heddle_run_work_item_passes(LLVMModuleRef module, const char *pipeline,
                                                    size_t size, HeddleUnrolling unrolling) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;

  // The first registration of an analysis wins.
  functions.registerPass([&] {
    return TargetIRAnalysis([=](const Function &function) {
      return TargetTransformInfo(
          std::make_unique<WorkItemCosts>(function.getDataLayout(), unrolling));
    });
  });
  functions.registerPass([] { return SpaceAliasing(); });
  functions.registerPass([] {
    AAManager aliasing;
    aliasing.registerFunctionAnalysis<SpaceAliasing>();
    aliasing.registerFunctionAnalysis<BasicAA>();
    return aliasing;
  });

  PassBuilder builder;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);

  ModulePassManager passes;
  if (Error error = builder.parsePassPipeline(passes, {pipeline, size}))
    return wrap(std::move(error));
  passes.run(*unwrap(module), modules);
  return nullptr;
}

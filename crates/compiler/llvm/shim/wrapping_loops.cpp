// Keeps LLVM's loop vectorizer from loops that it may get wrong.
//
// It tests at run time that no index wraps. LLVM 22 drops that test for one counter if it has one for
// a wider counter, and then reads past the end of a ring such as `a[(i + k) % 64]`.

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace {

bool isCounter(const SCEV *part, const Loop &loop) {
  if (auto *recurrence = dyn_cast<SCEVAddRecExpr>(part))
    return recurrence->getLoop() == &loop;
  auto *unknown = dyn_cast<SCEVUnknown>(part);
  auto *phi = unknown ? dyn_cast<PHINode>(unknown->getValue()) : nullptr;
  return phi && phi->getParent() == loop.getHeader();
}

// Each widening of a counter gets a test, and tests of one size are handled rightly. So only those of
// 32 bits, the usual index, are let through.
bool needsUnusualTest(const SCEV *part, const Loop &loop) {
  if (!isa<SCEVZeroExtendExpr, SCEVSignExtendExpr>(part))
    return false;
  const SCEV *narrow = part->operands()[0];
  return !narrow->getType()->isIntegerTy(32) &&
         SCEVExprContains(narrow, [&](const SCEV *it) { return isCounter(it, loop); });
}

// Also counts what is only data, such as `sum += i & 7`, although that loop would be safe.
bool mayLoseTest(const Loop &loop, ScalarEvolution &evolution) {
  auto isUnusual = [&](const SCEV *part) { return needsUnusualTest(part, loop); };
  return any_of(loop.blocks(), [&](BasicBlock *block) {
    return any_of(*block, [&](Instruction &it) {
      return evolution.isSCEVable(it.getType()) &&
             SCEVExprContains(evolution.getSCEV(&it), isUnusual);
    });
  });
}

} // namespace

extern "C" void heddle_keep_wrapping_loops_scalar(LLVMModuleRef module) {
  TargetLibraryInfoImpl known(unwrap(module)->getTargetTriple());
  for (Function &function : *unwrap(module)) {
    if (function.isDeclaration())
      continue;
    TargetLibraryInfo library(known, &function);
    AssumptionCache assumptions(function);
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    ScalarEvolution evolution(function, library, assumptions, dominators, loops);
    for (Loop *loop : loops.getLoopsInPreorder())
      if (loop->isInnermost() && mayLoseTest(*loop, evolution))
        addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
  }
}

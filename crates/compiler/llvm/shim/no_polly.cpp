// Some builds of LLVM name Polly as a built-in plugin. Heddle never loads plugins, and this
// definition keeps Polly, with its static initializers, out of the executable.

#include "llvm/Plugins/PassPlugin.h"

llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](llvm::PassBuilder &) {}};
}

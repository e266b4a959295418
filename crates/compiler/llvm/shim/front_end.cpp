// Runs Clang from source to an LLVM module. Clang's C API cannot generate code.
//
// The caller chooses the arguments and serves every file; see src/clang.rs.

#include "clang/Basic/DiagnosticOptions.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Lex/PPCallbacks.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;

struct HeddleFile {
  const char *bytes; // Null if there is no such file. A NUL follows the last byte.
  size_t size;
  uint64_t identity;
};

using FindFile = HeddleFile (*)(void *files, const char *path, size_t size);

struct HeddleTranslation {
  LLVMModuleRef module; // Null after an error.
  char *log;
  bool read_clock;
};

namespace {

vfs::Status statusOf(const Twine &path, HeddleFile file) {
  using namespace sys::fs;
  auto id = file.bytes ? UniqueID(1, file.identity) : UniqueID(2, hash_value(path.str()));
  auto type = file.bytes ? file_type::regular_file : file_type::directory_file;
  return {path, id, {}, 0, 0, file.size, type, all_read};
}

struct OpenFile : vfs::File {
  std::string path;
  HeddleFile file;

  OpenFile(std::string path, HeddleFile file) : path(std::move(path)), file(file) {}
  ErrorOr<vfs::Status> status() override { return statusOf(path, file); }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &, int64_t, bool, bool) override {
    return MemoryBuffer::getMemBuffer({file.bytes, file.size}, path);
  }
  std::error_code close() override { return {}; }
};

// Whatever is not a file is a directory. Clang therefore never skips a missing directory, and the
// caller learns of every file whose appearance would change the result.
struct CallerFiles : vfs::FileSystem {
  FindFile callback;
  void *files;

  CallerFiles(FindFile callback, void *files) : callback(callback), files(files) {}
  HeddleFile find(const std::string &path) { return callback(files, path.data(), path.size()); }
  ErrorOr<vfs::Status> status(const Twine &path) override {
    return statusOf(path, find(path.str()));
  }
  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
    if (HeddleFile file = find(path.str()); file.bytes)
      return std::make_unique<OpenFile>(path.str(), file);
    return std::errc::no_such_file_or_directory;
  }
  vfs::directory_iterator dir_begin(const Twine &, std::error_code &) override { return {}; }
  ErrorOr<std::string> getCurrentWorkingDirectory() const override { return std::string("."); }
  std::error_code setCurrentWorkingDirectory(const Twine &) override { return {}; }
};

struct ClockWatch : clang::PPCallbacks {
  bool &read_clock;

  explicit ClockWatch(bool &read_clock) : read_clock(read_clock) {}
  void MacroExpands(const clang::Token &token, const clang::MacroDefinition &, clang::SourceRange,
                    const clang::MacroArgs *) override {
    StringRef name = token.getIdentifierInfo()->getName();
    read_clock |= name == "__TIME__" || name == "__DATE__";
  }
};

struct Translate : clang::ASTFrontendAction {
  LLVMContext &context;
  HeddleTranslation &result;
  clang::CodeGenerator *generator = nullptr;

  Translate(LLVMContext &context, HeddleTranslation &result) : context(context), result(result) {}
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &clang,
                                                        StringRef name) override {
    clang.getPreprocessor().addPPCallbacks(std::make_unique<ClockWatch>(result.read_clock));
    auto consumer = clang::CreateLLVMCodeGen(clang, name, context);
    generator = consumer.get();
    return consumer;
  }
  void EndSourceFileAction() override {
    if (!getCompilerInstance().getDiagnostics().hasErrorOccurred())
      result.module = wrap(generator->ReleaseModule().release());
  }
};

} // namespace

extern "C" HeddleTranslation heddle_translate(LLVMContextRef context, const char *const *arguments,
                                              size_t count, FindFile find, void *files) {
  HeddleTranslation result{};
  std::string text;
  raw_string_ostream log(text);

  clang::CompilerInstance clang;
  clang.setVirtualFileSystem(makeIntrusiveRefCnt<CallerFiles>(find, files));
  clang.setVerboseOutputStream(log);

  // The arguments say how to print diagnostics, so those about the arguments need their own engine.
  clang::DiagnosticOptions plain;
  auto early = clang::CompilerInstance::createDiagnostics(
      clang.getVirtualFileSystem(), plain, new clang::TextDiagnosticPrinter(log, plain));
  if (clang::CompilerInvocation::CreateFromArgs(clang.getInvocation(), {arguments, count}, *early)) {
    clang.createDiagnostics(new clang::TextDiagnosticPrinter(log, clang.getDiagnosticOpts()));
    Translate action(*unwrap(context), result);
    clang.ExecuteAction(action);
  }
  result.log = strdup(text.c_str());
  return result;
}

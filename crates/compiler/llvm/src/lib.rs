//! The only code that touches Clang and LLVM.

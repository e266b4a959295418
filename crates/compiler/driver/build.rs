//! Links the executable so that it starts quickly.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // At a fixed address, Clang's and LLVM's large tables of pointers need no relocation.
    println!("cargo::rustc-link-arg-bins=-no-pie");
}

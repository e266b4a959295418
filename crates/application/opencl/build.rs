fn main() {
    // Worker threads outlive every OpenCL object, so `dlclose` must leave their code in place.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    // The loader exports some of the same names. The driver's own uses must not bind to those.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-Bsymbolic");
    println!("cargo::rerun-if-changed=build.rs");
}

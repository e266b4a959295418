//! Heddle's compiler: the library behind the `heddle-compiler` executable.
//!
//! [`respond`] serves one [`Request`]. Building a program yields portable code. Native code comes
//! later, for one kernel at a time, from the steps of a [`Generation`].

#![forbid(unsafe_code)]

mod error;
mod files;
mod generate;
mod image;
mod options;
mod program;
mod ptx;
mod spirv;

pub use error::Error;
pub use generate::{Generation, Scalar, generate_ptx};
pub use program::{Report, Source, compile, from_ir, link};
pub use ptx::from_ptx;
pub use spirv::compile_spirv;

use heddle_abi::{Product, Request, Response};
use heddle_llvm::GpuSpecialization;

pub fn respond(request: &Request) -> Response {
    let mut report = Report::default();
    let outcome = match request {
        Request::Compile { source, options, headers, kind } => {
            let source = Source { headers, ..Source::new(source) };
            compile(source, options, *kind, &mut report).map(Product::Program)
        }
        Request::Spirv { module, constants, options, kind } => {
            compile_spirv(module, constants.clone(), options, *kind).map(Product::Program)
        }
        Request::InspectSpirv { module } => {
            spirv::specialization_constants(module).map(Product::Constants)
        }
        Request::Link { inputs, options, kind } => {
            link(inputs, options, *kind).map(Product::Program)
        }
        Request::Ptx { modules, kind } => ptx::from_texts(modules, *kind).map(Product::Program),
        Request::Generate { portable, kernel, variant, target } => {
            Generation::new(portable, kernel, variant, *target).image().map(Product::Image)
        }
        Request::GeneratePtx { portable, kernel, variant, capability } => {
            generate_ptx(GpuSpecialization { portable, kernel, variant, capability: *capability })
                .map(Product::Ptx)
        }
    };
    let Report { mut log, consulted, read_clock } = report;
    let outcome = outcome.map_err(|error| {
        log.push_str(&error.log);
        error.failure
    });
    Response { outcome, log, consulted, repeatable: !read_clock }
}

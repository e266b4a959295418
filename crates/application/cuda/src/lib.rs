//! The CUDA Driver API: contexts, streams, memory and modules.
//!
//! Each module holds one kind of object with its entry points. An entry point checks the rules of
//! the API and then asks `heddle_runtime`, which knows nothing of CUDA, to do the work. Where the
//! documentation leaves an answer open, it is the one that NVIDIA's driver gives to the questions
//! in `tests/suite/cuda/questions`. `edge` is where C's types become safe ones.
//!
//! The lock order is the primary context's count, a library's modules, a context's schedule, the
//! end of a stream, and then any one other lock. None but the first is held during a wait, and none
//! during a callback.

mod context;
mod device;
mod driver;
mod edge;
mod event;
mod function;
mod memory;
mod module;
mod stream;
mod symbols;

use heddle_runtime::locks::{lock, read, write};

heddle_runtime::warn_of_leaks_at_exit!(count_objects);

fn count_objects() -> Vec<(&'static str, usize)> {
    fn count<T: edge::Kind>() -> (&'static str, usize) {
        (T::NOUN, T::registry().count())
    }
    let allocations = ("allocation", memory::count_allocations());
    vec![allocations, count::<event::Event>(), count::<module::Module>(), count::<stream::Stream>()]
}

//! The application's calls.

use std::env;
use std::fmt::Debug;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::Value;

use super::{is_recording, this_thread, write_slice};
use crate::{log, now};

static IS_PRINTING: LazyLock<bool> =
    LazyLock::new(|| env::var_os("HEDDLE_LOG").is_some_and(|value| value == "calls"));

/// Is cleared by the first call if nothing observes, so that later ones pay for one load.
static MAY_BE_OBSERVED: AtomicBool = AtomicBool::new(true);

/// Runs an entry point. If calls are observed, `show` is then given its result.
#[inline(always)]
pub fn observe_call<R: Copy>(
    name: &str,
    body: impl FnOnce() -> R,
    show: impl FnOnce(R, &mut Shown),
) -> R {
    // As one new value, the closures are stored in memory only on the cold path.
    if MAY_BE_OBSERVED.load(Relaxed) { observed(name, (body, show)) } else { body() }
}

#[cold]
#[inline(never)]
fn observed<R: Copy>(
    name: &str,
    (body, show): (impl FnOnce() -> R, impl FnOnce(R, &mut Shown)),
) -> R {
    if !is_recording() && !*IS_PRINTING {
        MAY_BE_OBSERVED.store(false, Relaxed);
    }
    let (start, result, end) = (now(), body(), now());
    if MAY_BE_OBSERVED.load(Relaxed) {
        let mut shown = Shown::default();
        show(result, &mut shown);
        shown.publish(name, [start, end]);
    }
    result
}

/// The arguments of a call by name, and its result.
#[derive(Default)]
pub struct Shown {
    arguments: Vec<(&'static str, Value)>,
    result: Value,
    /// Whether the call has written its outputs.
    pub has_succeeded: bool,
}

/// A number as it is, and anything else, such as an address, as text.
pub fn plain(value: &dyn Debug) -> Value {
    let text = format!("{value:?}");
    text.parse().map_or(Value::String(text), Value::Number)
}

impl Shown {
    pub fn add(&mut self, name: &'static str, value: impl Into<Value>) {
        self.arguments.push((name, value.into()));
    }

    #[inline(never)]
    pub fn add_plain(&mut self, name: &'static str, value: &dyn Debug) {
        self.add(name, plain(value));
    }

    /// An argument that has been added already.
    pub fn number(&self, name: &str) -> Option<u64> {
        self.arguments.iter().find(|argument| argument.0 == name)?.1.as_u64()
    }

    pub fn set_result(&mut self, result: Value, has_succeeded: bool) {
        (self.result, self.has_succeeded) = (result, has_succeeded);
    }

    fn publish(self, name: &str, [start, end]: [u64; 2]) {
        if *IS_PRINTING {
            let arguments = Vec::from_iter(
                self.arguments.iter().map(|(name, value)| format!("{name}={value}")),
            );
            log(format_args!(
                "{name}({}) = {} in {:.1} us",
                arguments.join(", "),
                self.result,
                (end - start) as f64 / 1e3
            ));
        }
        if is_recording() {
            let all = self.arguments.into_iter().chain([("result", self.result)]);
            write_slice("call", name, this_thread(), [start, end], all.collect());
        }
    }
}

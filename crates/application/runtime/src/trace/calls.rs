//! The application's calls.

use std::env;
use std::fmt::Debug;
use std::sync::LazyLock;

use serde_json::Value;

use super::{is_recording, this_thread, write_slice};
use crate::{log, now};

static IS_PRINTING: LazyLock<bool> =
    LazyLock::new(|| env::var_os("HEDDLE_LOG").is_some_and(|value| value == "calls"));

/// Runs an entry point. If calls are observed, `show` is then given its result.
#[inline]
pub fn observe_call<R: Copy>(
    name: &str,
    body: impl FnOnce() -> R,
    show: impl FnOnce(R, &mut Shown),
) -> R {
    static IS_OBSERVED: LazyLock<bool> = LazyLock::new(|| is_recording() || *IS_PRINTING);
    let start = IS_OBSERVED.then(now);
    let result = body();
    if let Some(start) = start {
        record(name, start, |shown| show(result, shown));
    }
    result
}

#[cold]
#[inline(never)]
fn record(name: &str, start: u64, show: impl FnOnce(&mut Shown)) {
    let (end, mut shown) = (now(), Shown::default());
    show(&mut shown);
    shown.publish(name, [start, end]);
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

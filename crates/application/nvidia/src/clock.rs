//! The time of events on the host's clock.
//!
//! The driver tells only the time between two events, as a float. So an event whose moment is known
//! serves as an anchor, and is renewed before the float gets coarse or the two clocks drift apart.

use std::sync::Mutex;

use heddle_runtime::{Error, now};

use crate::context::{Context, Current};
use crate::driver::Handle;
use crate::lock;
use crate::stream::Event;

const ANCHOR_LIFE_NS: u64 = 250_000_000;

pub(crate) struct Clock {
    /// Has no work but anchors.
    stream: Handle,
    anchor: Mutex<Option<(Event, u64)>>,
}

impl Clock {
    pub(crate) fn new(driver: &Current) -> Result<Self, Error> {
        Ok(Self { stream: driver.new_stream()?, anchor: Mutex::default() })
    }

    /// When a timed event passed. It is never later than the present.
    pub(crate) fn time_of(&self, context: &'static Context, event: &Event) -> Result<u64, Error> {
        let mut kept = lock(&self.anchor);
        let (anchor, moment) =
            match kept.take().filter(|(_, moment)| now() - moment < ANCHOR_LIFE_NS) {
                Some(anchor) => kept.insert(anchor),
                None => {
                    // Erring early keeps the end of a command before the return of a wait for it.
                    let moment = now();
                    let anchor = Event::record(context, &context.enter()?, self.stream, true)?;
                    anchor.wait()?;
                    kept.insert((anchor, moment))
                }
            };
        Ok(moment.saturating_add_signed(event.after(anchor)?).min(now()))
    }
}

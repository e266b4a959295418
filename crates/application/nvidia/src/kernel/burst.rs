//! Grids that come to a stream about as fast as the driver can start them.
//!
//! Once a burst has lasted a while, its grids are held back until there are enough for a [`Chain`].

use std::collections::VecDeque;
use std::mem;

use heddle_runtime::{Error, log, now};

use super::chain::{Chain, LINKS};
use super::grid::{Grid, Shape};
use crate::stream::Open;

/// A burst is over if the next grid takes longer than this to come.
const PAUSE_NS: u64 = 20_000;
/// This many grids of a burst start at once, as holding only pays in a long one.
const PROMPT_GRIDS: u64 = 16;
/// A loop over this many kernels finds a chain for each place that it can start from.
const MAX_RECENT: usize = 16;

#[derive(Default)]
pub(crate) struct Burst {
    length: u64,
    last_ns: u64,
    held: Vec<Grid>,
    /// The latest is at the back. Shapes get a chain when they come for the second time.
    recent: VecDeque<([Shape; LINKS], Option<Chain>)>,
    /// The driver has refused a chain, so nothing more is held.
    is_refused: bool,
    /// Of a grid that was held.
    unreported: Option<Error>,
}

impl Burst {
    pub(super) fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }

    pub(super) fn add(&mut self, stream: &Open, grid: Grid) -> Result<(), Error> {
        let previous_ns = mem::replace(&mut self.last_ns, now());
        if self.last_ns - previous_ns > PAUSE_NS || self.is_refused {
            self.end(stream)?;
        }
        self.length += 1;
        if self.length <= PROMPT_GRIDS {
            return grid.start(stream);
        }
        self.held.push(grid);
        if let Err(error) = self.start_if_full(stream) {
            log(format_args!("launches start one by one: {error}"));
            self.is_refused = true;
            return self.end(stream);
        }
        // The time that the driver takes over several grids is no pause.
        self.last_ns = now();
        Ok(())
    }

    fn start_if_full(&mut self, stream: &Open) -> Result<(), Error> {
        let Some(grids) = self.held.first_chunk::<LINKS>() else { return Ok(()) };
        let shapes = grids.each_ref().map(|grid| grid.shape);
        let place = self.recent.iter().rposition(|(known, _)| *known == shapes);
        let chain = match place.and_then(|place| self.recent.remove(place)) {
            Some((_, Some(chain))) => Some(chain),
            Some((_, None)) => Some(Chain::new(stream, grids)?),
            None => None,
        };
        match &chain {
            Some(chain) => chain.start(stream, grids).map(|()| self.held.clear())?,
            None => self.start_each(stream),
        }
        if self.recent.len() == MAX_RECENT {
            self.recent.pop_front();
        }
        self.recent.push_back((shapes, chain));
        Ok(())
    }

    /// Like [`Self::end`], but keeps a failure for that to report.
    pub(crate) fn start_held(&mut self, stream: &Open) {
        self.length = 0;
        self.start_each(stream);
    }

    fn start_each(&mut self, stream: &Open) {
        for grid in self.held.drain(..) {
            if let Err(error) = grid.start(stream) {
                self.unreported.get_or_insert(error);
            }
        }
    }

    /// Afterwards the stream has every grid so far. After a failure it is empty as well, since the
    /// caller may then take all commands to have ended.
    pub(crate) fn end(&mut self, stream: &Open) -> Result<(), Error> {
        self.start_held(stream);
        self.unreported.take().map_or(Ok(()), |error| stream.wait().and(Err(error)))
    }
}

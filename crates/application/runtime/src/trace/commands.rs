//! Commands, as slices on a track for each queue, with arrows from those that they come after.

use std::mem;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{write, write_slice};
use crate::locks::lock;
use crate::{Command, Fault, Place, Region, Times};

/// A row stands where a thread would. Its id is above those of threads, and also differs between
/// the two drivers of a process, by the length of their noun.
const ROW_IDS: u64 = 1 << 24;

fn next_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

/// Commands of one queue that overlap in time get rows of their own.
pub(crate) struct Track {
    noun: &'static str,
    number: u64,
    /// The id of each row, and the end of its last slice.
    rows: Mutex<Vec<(u64, u64)>>,
}

impl Track {
    pub(crate) fn new(noun: &'static str) -> Arc<Self> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Arc::new(Self { noun, number: COUNT.fetch_add(1, Relaxed), rows: Mutex::default() })
    }

    fn row_for(&self, [start, end]: [u64; 2]) -> u64 {
        let mut rows = lock(&self.rows);
        let index = rows.iter().position(|row| row.1 <= start).unwrap_or_else(|| {
            let (id, name) = (
                self.noun.len() as u64 * ROW_IDS + next_number() % ROW_IDS,
                format!("{} {}", self.noun, self.number),
            );
            write(json!({"ph": "M", "name": "thread_name", "tid": id, "args": {"name": name}}), 0);
            rows.push((id, 0));
            rows.len() - 1
        });
        rows[index].1 = end;
        rows[index].0
    }
}

pub(crate) struct Slice {
    track: Arc<Track>,
    state: Mutex<State>,
}

struct State {
    category: &'static str,
    name: String,
    arguments: Value,
    after: Vec<Arc<Slice>>,
    /// Its row and start, once it has been written.
    place: Option<(u64, u64)>,
    /// The arrows to commands that were seen to end before it was.
    arrows: Vec<String>,
}

impl Slice {
    pub(crate) fn new(track: Arc<Track>, command: &Command) -> Arc<Self> {
        let (category, name, arguments) = describe(command);
        let state =
            State { category, name, arguments, after: Vec::new(), place: None, arrows: Vec::new() };
        Arc::new(Self { track, state: Mutex::new(state) })
    }

    pub(crate) fn come_after(&self, others: impl Iterator<Item = Arc<Self>>) {
        lock(&self.state).after.extend(others);
    }

    pub(crate) fn end(&self, times: Times, outcome: Result<(), Fault>) {
        let mut state = lock(&self.state);
        // A command that never ran has no start.
        let start = if times.started == 0 { times.ended - 1 } else { times.started };
        let (row, mut arguments) =
            (self.track.row_for([start, times.ended]), state.arguments.take());
        arguments["waited_us"] = (start.saturating_sub(times.queued) as f64 / 1e3).into();
        if let Err(fault) = outcome {
            arguments["failure"] = fault.to_string().into();
        }
        write_slice(state.category, &state.name, row, [start, times.ended], arguments);
        state.place = Some((row, start));
        state.arrows.drain(..).for_each(|id| write_arrow_end("s", &id, (row, start)));
        let after = mem::take(&mut state.after);
        drop(state);

        for earlier in after {
            let id = format!("{} {} {}", std::process::id(), self.track.noun, next_number());
            write_arrow_end("f", &id, (row, start));
            let mut earlier = lock(&earlier.state);
            match earlier.place {
                Some(place) => write_arrow_end("s", &id, place),
                None => earlier.arrows.push(id),
            }
        }
    }
}

fn write_arrow_end(phase: &str, id: &str, (row, time): (u64, u64)) {
    write(
        json!({"ph": phase, "bp": "e", "cat": "dependency", "name": "dependency", "id": id, "tid": row}),
        time,
    );
}

fn describe(command: &Command) -> (&'static str, String, Value) {
    let is_host = |region: &Region| matches!(region.place, Place::Host(_));
    let transfer = |name: &str, bytes: usize| ("transfer", name.into(), json!({"bytes": bytes}));
    let other = |name: &str| ("command", name.into(), json!({}));
    match command {
        Command::Launch(launch) => {
            let name = launch.details().map(|details| details.kernel.name.clone());
            let [global, local] = [launch.global(), launch.local()]
                .map(|size| size[..launch.dimensions() as usize].to_vec());
            (
                "kernel",
                name.unwrap_or_default(),
                json!({"global_size": global, "local_size": local}),
            )
        }
        Command::Copy { from, to, size } => match (is_host(from), is_host(to)) {
            (true, false) => transfer("write", size.iter().product()),
            (false, true) => transfer("read", size.iter().product()),
            _ => transfer("copy", size.iter().product()),
        },
        Command::Fill { size, .. } => transfer("fill", size.iter().product()),
        Command::Migrate { memories, .. } => {
            transfer("migrate", memories.iter().map(crate::Memory::size).sum())
        }
        Command::Batch(_) => ("kernel", "command buffer".into(), json!({})),
        Command::Host { .. } => other("host function"),
        Command::Barrier => other("barrier"),
        Command::Marker | Command::Nothing => other("marker"),
    }
}

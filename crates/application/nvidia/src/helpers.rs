//! The threads that issue commands which could not be issued when they were enqueued.
//!
//! One may wait long for a transfer, so each task gets a thread at once. Idle threads end.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use heddle_runtime::{Task, spawn};

use crate::lock;

const IDLE_LIFE: Duration = Duration::from_secs(1);
const MAX_THREADS: usize = 64;

#[derive(Default)]
pub(crate) struct Helpers {
    state: Mutex<State>,
    wake: Condvar,
}

#[derive(Default)]
struct State {
    tasks: VecDeque<Task>,
    threads: usize,
    idle: usize,
}

impl Helpers {
    pub(crate) fn offer(&'static self, task: Task) {
        let mut state = lock(&self.state);
        state.tasks.push_back(task);
        // If no thread can be started, whoever waits for the task runs it.
        if state.tasks.len() > state.idle
            && state.threads < MAX_THREADS
            && spawn("heddle-gpu".into(), || self.serve()).is_ok()
        {
            (state.threads, state.idle) = (state.threads + 1, state.idle + 1);
        }
        drop(state);
        self.wake.notify_one();
    }

    pub(crate) fn reclaim(&self, task: &Task) -> bool {
        let tasks = &mut lock(&self.state).tasks;
        let index = tasks.iter().position(|offered| offered.id() == task.id());
        index.and_then(|index| tasks.remove(index)).is_some()
    }

    fn serve(&self) {
        loop {
            let waited = self
                .wake
                .wait_timeout_while(lock(&self.state), IDLE_LIFE, |it| it.tasks.is_empty());
            let mut state = waited.unwrap_or_else(PoisonError::into_inner).0;
            state.idle -= 1;
            let Some(task) = state.tasks.pop_front() else {
                state.threads -= 1;
                return;
            };
            drop(state);
            task.run();
            lock(&self.state).idle += 1;
        }
    }
}

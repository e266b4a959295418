//! Memory that has a copy on each device that uses it.
//!
//! A command first claims its bytes, which brings those that are stale from a copy that has them.
//! The account is kept by byte, so views may overlap, and devices may write different parts at once.
//! Copies between two GPUs go through the host.

use std::ops::Range;
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::holders::{Copies, Holders};
use super::{Memory, Use};
use crate::locks::lock;
use crate::{Command, Device, Error, Kind, Place, Region};

pub(super) struct Roaming {
    host: &'static dyn Device,
    first: &'static dyn Device,
    /// The address of the device that alone has all the bytes, or 0. Its claims need no lock.
    owner: AtomicUsize,
    /// It is held while bytes move, so that nobody is told of them before they have arrived.
    state: Mutex<State>,
}

struct State {
    copies: Vec<(&'static dyn Device, Memory)>,
    holders: Holders,
}

impl Roaming {
    /// `first` is the copy on `device`.
    pub(super) fn new(
        first: Memory,
        device: &'static dyn Device,
        host: &'static dyn Device,
        is_filled: bool,
    ) -> Self {
        let device = if device.description().kind == Kind::Cpu { host } else { device };
        let state =
            State { copies: vec![(device, first)], holders: Holders::new(is_filled.into()) };
        Self { host, first: device, owner: AtomicUsize::new(0), state: Mutex::new(state) }
    }

    pub(super) fn host(&self) -> &'static dyn Device {
        self.host
    }

    pub(super) fn started_on(&self, device: &dyn Device) -> bool {
        ptr::addr_eq(self.first, device)
    }

    /// The copy on `device`, which is made if there is none.
    pub(super) fn copy_on(&self, device: &'static dyn Device) -> Result<Memory, Error> {
        let mut state = lock(&self.state);
        let index = self.index_of(&mut state, device)?;
        Ok(state.copies[index].1.clone())
    }

    pub(super) fn claim(
        &self,
        device: &'static dyn Device,
        bytes: Range<usize>,
        how: Use,
    ) -> Result<(), Error> {
        let claimant = ptr::from_ref(device).addr();
        if self.owner.load(Ordering::Acquire) == claimant {
            return Ok(());
        }
        let state = &mut *lock(&self.state);
        self.owner.store(0, Ordering::Release);
        let index = self.index_of(state, device)?;
        if how != Use::Replace {
            self.bring(state, index, bytes.clone())?;
        }
        if how != Use::Read {
            let is_whole = bytes.len() == state.copies[0].1.size();
            state.holders.set(bytes, 1 << index);
            self.owner.store(if is_whole { claimant } else { 0 }, Ordering::Release);
        }
        Ok(())
    }

    fn index_of(&self, state: &mut State, device: &'static dyn Device) -> Result<usize, Error> {
        // All parts of the CPU have one memory.
        let device = if device.description().kind == Kind::Cpu { self.host } else { device };
        if let Some(index) = state.copies.iter().position(|copy| ptr::addr_eq(copy.0, device)) {
            return Ok(index);
        }
        assert!(state.copies.len() < Copies::BITS as usize, "each copy needs a bit");
        state.copies.push((device, Memory::allocate(device, state.copies[0].1.size())?));
        Ok(state.copies.len() - 1)
    }

    fn bring(
        &self,
        state: &mut State,
        target: usize,
        mut bytes: Range<usize>,
    ) -> Result<(), Error> {
        while let Some((stale, holders)) = state.holders.first_stale(bytes.clone(), 1 << target) {
            let host = self.index_of(state, self.host)?;
            if target != host && holders & 1 << host == 0 {
                self.bring(state, host, stale)?;
                continue;
            }
            let source = if target == host { holders.trailing_zeros() as usize } else { host };
            let gpu = state.copies[if target == host { source } else { target }].0;
            let [from, to] = [source, target].map(|index| {
                Region::linear(Place::Memory(state.copies[index].1.clone()), stale.start)
            });
            gpu.execute(&Command::Copy { from, to, size: [stale.len(), 1, 1] })?;
            bytes.start = stale.end;
            state.holders.set(stale, holders | 1 << target);
        }
        Ok(())
    }
}

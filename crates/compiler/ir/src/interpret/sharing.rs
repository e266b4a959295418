//! Remembers who touched each byte, to find data races and false alias classes.
//!
//! Groups run one after another, and so do the work-items of a group between two barriers. It is
//! therefore enough to remember, for each kind of access, the first that is not yet ordered.

use super::Problem;
use crate::AliasClass;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
}

impl Kind {
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::AtomicWrite)
    }

    fn conflicts(self) -> &'static [Self] {
        match self {
            Self::Read => &[Self::Write, Self::AtomicWrite],
            Self::Write => &[Self::Read, Self::Write, Self::AtomicRead, Self::AtomicWrite],
            Self::AtomicRead => &[Self::Write],
            Self::AtomicWrite => &[Self::Read, Self::Write],
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Accessor {
    pub group: u32,
    /// How many barriers the group has passed.
    pub phase: u32,
    /// `None` for a plain call. That may read more than it uses, so its reads never race.
    pub item: Option<u32>,
}

impl Accessor {
    pub fn next_call(self) -> Self {
        Self { group: self.group + 1, ..Self::default() }
    }

    fn is_past_barrier_from(self, earlier: Self) -> bool {
        self.group == earlier.group && self.phase > earlier.phase
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct History([Option<Accessor>; 4]);

impl History {
    pub fn record(&mut self, kind: Kind, accessor: Accessor) -> Result<(), Problem> {
        if kind == Kind::Read && accessor.item.is_none() {
            return Ok(());
        }
        let mut rivals = kind.conflicts().iter().filter_map(|&other| self.0[other as usize]);
        if rivals.any(|earlier| earlier != accessor && !accessor.is_past_barrier_from(earlier)) {
            return Err(Problem::Race);
        }
        let first = &mut self.0[kind as usize];
        if first.is_none_or(|first| accessor.is_past_barrier_from(first)) {
            *first = Some(accessor);
        }
        Ok(())
    }

    pub fn is_written(self) -> bool {
        self.0[Kind::Write as usize].or(self.0[Kind::AtomicWrite as usize]).is_some()
    }
}

/// The class of the first classed access to a byte, and whether any has written it.
#[derive(Clone, Copy, Default)]
pub(super) struct Claim {
    class: Option<AliasClass>,
    is_written: bool,
}

impl Claim {
    /// Two reads may overlap whatever their classes, because their order cannot matter.
    pub fn record(&mut self, kind: Kind, class: AliasClass) -> Result<(), Problem> {
        self.is_written |= kind.writes();
        let is_other = *self.class.get_or_insert(class) != class;
        if is_other && self.is_written { Err(Problem::AliasClass) } else { Ok(()) }
    }
}

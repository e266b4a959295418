//! Finds the object that an access is meant for.

use heddle_abi::{ArgumentKind, Checks, Object, Origin, Span};
use heddle_runtime::check::{self, Extent};
use heddle_runtime::{Details, Launch};
use rustc_hash::FxHashMap;

use super::{Surroundings, heap};

/// No process has memory below the first, or from the second on.
const USER_ADDRESSES: [u64; 2] = [1 << 16, 1 << 47];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Name {
    /// By its index in [`Checks::objects`].
    Object(usize),
    /// By its index in [`Details::variables`].
    Variable(usize),
    Allocation,
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub(super) extent: Extent,
    pub(super) name: Name,
    pub(super) is_local: bool,
}

pub(super) struct Objects<'a> {
    /// For each object: its target, and whether that starts wherever the origin says.
    known: Vec<Option<(Target, bool)>>,
    /// The arguments that lead to memory.
    arguments: Vec<Target>,
    /// The memory of the thread and of the code, which no allocation overlaps.
    own: [Extent; 2],
    /// Other memory that is surely there, but whose objects are not known.
    unlisted: Vec<Extent>,
    /// The list of allocations has a lock.
    last_found: Option<Target>,
    /// The word at each address of the thread's memory that holds a pointer, and its origin.
    kept: FxHashMap<u64, (u64, Origin)>,
    checks: &'a Checks,
    variables: &'a [(String, Extent)],
}

fn extent(Span { start, size }: Span) -> Extent {
    Extent { start, size, ..Extent::default() }
}

impl<'a> Objects<'a> {
    pub(super) fn new(
        checks: &'a Checks,
        details: &'a Details,
        launch: &Launch,
        around: Surroundings,
    ) -> Self {
        let describe = |(index, object): (usize, &Object)| {
            let target = |extent, is_local| Target { extent, name: Name::Object(index), is_local };
            let sized = |size| Extent { size, ..Extent::default() };
            Some(match *object {
                Object::ProgramVariable => return None,
                Object::Private { size } => (target(sized(size), false), true),
                Object::Variable { size, is_local, is_constant, .. } => {
                    (target(Extent { is_read_only: is_constant, ..sized(size) }, is_local), true)
                }
                Object::Argument => {
                    match (details.kernel.arguments[index].kind, details.extents[index]) {
                        (ArgumentKind::LocalPointer, Some(extent)) => (
                            target(Extent { start: around.local + extent.start, ..extent }, true),
                            false,
                        ),
                        (_, Some(extent)) => (target(extent, false), false),
                        (ArgumentKind::GlobalPointer | ArgumentKind::ConstantPointer, None) => {
                            return None;
                        }
                        (_, None) => (
                            target(sized(details.kernel.arguments[index].size.into()), false),
                            true,
                        ),
                    }
                }
            })
        };
        let known = Vec::from_iter(checks.objects.iter().enumerate().map(describe));
        let arguments =
            known.iter().flatten().filter(|(_, follows)| !follows).map(|it| it.0).collect();
        let own =
            [extent(around.thread_memory), Extent { is_read_only: true, ..extent(around.image) }];
        let mut unlisted =
            Vec::from_iter(launch.memories().iter().map(|memory| Extent::of(memory, false)));
        if !details.is_cuda {
            // OpenCL's kernels may use any memory of the process.
            let [start, end] = USER_ADDRESSES;
            unlisted.push(extent(Span { start, size: end - start }));
        }
        let (kept, variables) = (FxHashMap::default(), &details.variables);
        Self { known, arguments, own, unlisted, last_found: None, kept, checks, variables }
    }

    pub(super) fn keep_origin(&mut self, address: u64, word: u64, origin: Origin) {
        if self.own[0].holds(address, 8) {
            self.kept.insert(address, (word, origin));
        }
    }

    /// Only stores of whole words are followed, so the origin counts only if the word is unchanged.
    pub(super) fn recall_origin(&self, address: u64, word: u64) -> Option<Origin> {
        self.kept.get(&address).filter(|kept| kept.0 == word).map(|kept| kept.1)
    }

    #[inline]
    pub(super) fn find(&mut self, origin: Origin, address: u64, size: u64) -> Target {
        match origin.object().and_then(|object| self.known[object]) {
            Some((target, true)) => {
                Target { extent: Extent { start: origin.address(), ..target.extent }, ..target }
            }
            Some((target, false))
                if !self.checks.crosses_objects
                    || target.is_local
                    || target.extent.holds(address, size) =>
            {
                target
            }
            // An argument that leads to no known object may still overlap one.
            None if origin.object().is_some() => {
                self.variable(origin).unwrap_or_else(|| self.search(0, address, size))
            }
            _ => self.search(origin.address(), address, size),
        }
    }

    fn variable(&self, origin: Origin) -> Option<Target> {
        let Object::ProgramVariable = self.checks.objects[origin.object()?] else { return None };
        let index = self.variables.binary_search_by_key(&origin.address(), |it| it.1.start).ok()?;
        Some(Target {
            extent: self.variables[index].1,
            name: Name::Variable(index),
            is_local: false,
        })
    }

    /// A pointer that has been in memory may have left its object, so any other is given the benefit.
    fn search(&mut self, origin: u64, address: u64, size: u64) -> Target {
        let holds = |target: &Target| target.extent.holds(address, size);
        if let Some(target) = self.arguments.iter().chain(&self.last_found).copied().find(holds) {
            return target;
        }
        let listed = |address| {
            check::extent_around(address).map(|extent| Target {
                extent,
                name: Name::Allocation,
                is_local: false,
            })
        };
        let unknown = |extent| Target { extent, name: Name::Unknown, is_local: false };
        let unlisted = |extents: &[Extent]| extents.iter().copied().map(unknown).find(holds);
        if let Some(target) = unlisted(&self.own) {
            return target;
        }
        if let Some(target) = listed(address).filter(holds) {
            // What a kernel has allocated, it may free at any time.
            self.last_found = Some(target).filter(|_| !heap::is_in_use());
            return target;
        }
        let near = self.arguments.iter().copied().find(|target| target.extent.holds(origin, 1));
        let near = near.or_else(|| listed(origin).filter(|target| target.extent.holds(origin, 1)));
        near.or_else(|| unlisted(&self.unlisted)).unwrap_or(unknown(Extent::default()))
    }
}
